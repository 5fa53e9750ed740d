import java.nio.file.Files;
import java.nio.file.Path;

/** Threads, deep recursion, /dev/stdin, a temporary file and a child process. */
public class Main {
    static int depth(int n) {
        return n == 0 ? 0 : depth(n - 1) + 1;
    }

    public static void main(String[] args) throws Exception {
        int n = Integer.parseInt(Files.readString(Path.of("/dev/stdin")).trim());
        Path file = Files.createTempFile("depth", null);
        Files.writeString(file, "" + depth(n));
        String text = Files.readString(file);
        Thread thread = new Thread(() -> System.out.println(text));
        thread.start();
        thread.join();
        new ProcessBuilder("echo", "child").inheritIO().start().waitFor();
    }
}
