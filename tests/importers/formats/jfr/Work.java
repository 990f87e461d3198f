// Computes, allocates, collects garbage and waits for a monitor, in a recording of two chunks.
import java.nio.file.Paths;
import jdk.jfr.Recording;

public class Work {
    static volatile Object kept;

    static int fib(int n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }

    static void work() throws Exception {
        for (int i = 0; i < 40; i++) kept = new int[200000 + fib(29) % 2];
        Thread waiter = new Thread(() -> {
            synchronized (Work.class) {
                kept = null;
            }
        });
        synchronized (Work.class) {
            waiter.start();
            while (waiter.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            Thread.sleep(20);
        }
        waiter.join();
        System.gc();
    }

    public static void main(String[] arguments) throws Exception {
        try (Recording recording = new Recording(); Recording other = new Recording()) {
            recording.enable("jdk.ExecutionSample").with("period", "1 ms");
            recording.enable("jdk.ObjectAllocationOutsideTLAB").withStackTrace();
            recording.enable("jdk.JavaMonitorEnter").withStackTrace();
            recording.enable("jdk.GarbageCollection");
            recording.start();
            work();
            other.start(); // begins a new chunk
            work();
            recording.stop();
            recording.dump(Paths.get(arguments[0]));
        }
    }
}
