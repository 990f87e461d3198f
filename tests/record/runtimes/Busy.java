// Busy: spends 600 ms of CPU time in main > heavy > mix, and 200 ms in main > middle > light.
// The compiler inlines mix, and main and middle stay interpreted. With the argument "serve" it
// goes on until it has input. Last line: "busy: ok".
package sample;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

public class Busy {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static long sink;

    static long cpu() {
        return THREADS.getCurrentThreadCpuTime() / 1000000;
    }

    static long mix(long x, long i) {
        return (x * 31 + i) / (i | 1) / (i | 3) / (i | 5) + x; // the slow line
    }

    static void heavy(long end) {
        long x = 1;
        while (cpu() < end) for (int i = 0; i < 20000; i++) x = mix(x, i);
        sink += x;
    }

    static void light(long end) {
        long x = 2;
        while (cpu() < end) for (int i = 0; i < 200000; i++) x = (x ^ (x >> 7)) * 31 + i;
        sink += x;
    }

    static void middle(long end) {
        light(end); // the interpreted line
    }

    public static void main(String[] arguments) throws Exception {
        long end = cpu();
        System.out.println("busy: started");
        for (int round = 0; arguments.length > 0 ? System.in.available() == 0 : round < 10; round++) {
            heavy(end += 60);
            middle(end += 20);
        }
        System.out.println("busy: ok");
    }
}
