import java.io.FilterInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Map;

/** An agent that samples the stack of the JVM that it is in. mod.rs describes the report. */
public final class JudgeSampler extends FilterInputStream implements Runnable {
    /** So many ticks in a row with a read at the end of the input are no accident. */
    private static final int MANY_READS = 16;
    private static final int MAX_FRAMES = 12;

    private final PrintStream report = System.err;
    private volatile boolean wasReadAtEnd;

    private JudgeSampler() {
        super(System.in);
    }

    public static void premain(String arguments) {
        JudgeSampler sampler = new JudgeSampler();
        System.setIn(sampler);
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        Thread thread = new Thread(sampler);
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public int read() throws IOException {
        return noted(in.read());
    }

    @Override
    public int read(byte[] to, int offset, int length) throws IOException {
        return noted(in.read(to, offset, length));
    }

    private int noted(int result) {
        if (result < 0) wasReadAtEnd = true;
        return result;
    }

    @Override
    public void run() {
        report.print("\n@samples\n");
        // The ticks grow longer, so that the last samples always cover a good part of the run.
        for (int pause = 4, elapsed = 0, reads = 0; reads < MANY_READS; pause = 4 + elapsed / 32) {
            try {
                Thread.sleep(pause);
            } catch (InterruptedException stopped) {
                return;
            }
            elapsed += pause;
            reads = wasReadAtEnd ? reads + 1 : 0;
            wasReadAtEnd = false;
            for (Map.Entry<Thread, StackTraceElement[]> it : Thread.getAllStackTraces().entrySet()) {
                if (it.getKey().getState() == Thread.State.RUNNABLE) write(it.getValue());
            }
        }
        report.print("@stopped\n@reads-past-end\n");
        Runtime.getRuntime().halt(1);
    }

    private void write(StackTraceElement[] frames) {
        StringBuilder sample = new StringBuilder("\n");
        int count = 0;
        for (StackTraceElement frame : frames) {
            String name = frame.getClassName();
            boolean isOurs = name.equals("JudgeSampler") || name.startsWith("judge.unit.");
            if (frame.getModuleName() != null || isOurs || name.startsWith("org.junit.")) continue;
            sample.append(frame.getFileName()).append(':').append(frame.getLineNumber()).append('\n');
            if (++count == MAX_FRAMES) break;
        }
        if (count > 0) report.print(sample);
    }
}
