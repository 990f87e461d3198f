// Spends most of its time in the standard library, on behalf of two methods.
import java.util.Arrays;
import java.util.HashMap;

public class App {
    static int countNames() {
        HashMap<String, Integer> counts = new HashMap<>();
        for (long id = 0; id < 5_000_000; id++)
            counts.merge("name-" + id * 7919 % 5000, 1, Integer::sum);
        return counts.size();
    }

    static long medianScore() {
        long[] scores = new long[1_000_000];
        Arrays.setAll(scores, id -> id * 7919L % 1_000_003);
        Arrays.sort(scores);
        return scores[scores.length / 2];
    }

    public static void main(String[] arguments) {
        System.out.println(countNames() + " names, median " + medianScore());
    }
}
