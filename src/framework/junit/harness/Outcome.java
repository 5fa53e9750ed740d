package judge.unit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What became of one test, as JUnit tells it, and the record of that. */
final class Outcome {
    private static final int MAX_CAUSES = 8;
    private static final int MAX_FRAMES = 50;
    private static final int MAX_SUMMARY_CHARS = 200;

    private final Index index;
    /** This is given up at a failure, so that a full heap leaves room for the record. */
    private byte[] reserve = new byte[1 << 20];
    private Long startupMs;
    private boolean hasPassed;
    private String skipped;
    private Throwable thrown;

    Outcome(Index index) {
        this.index = index;
    }

    void started() {
        Duration used = ProcessHandle.current().info().totalCpuDuration().orElse(null);
        startupMs = startupMs != null || used == null ? startupMs : Long.valueOf(used.toMillis());
    }

    /** The test itself has ended. A failure before or after this still counts. */
    void finished() {
        hasPassed = true;
    }

    void skipped(String reason) {
        skipped = reason == null ? "" : reason;
    }

    void failed(Throwable failure) {
        reserve = null;
        thrown = thrown == null ? failure : thrown;
    }

    /** JUnit could not find the test. Unless the code is to blame, the file does not have it. */
    void notFound(Throwable failure) {
        if (failure instanceof VirtualMachineError || !frames(causes(failure)).isEmpty()) {
            failed(failure);
        }
    }

    boolean isPass() {
        return hasPassed && skipped == null && thrown == null;
    }

    Json json() {
        Json record = new Json().put("startup_ms", startupMs);
        if (thrown == null) {
            String status = isPass() ? "passed" : skipped != null ? "skipped" : "absent";
            return record.put("status", status).put("message", skipped);
        }
        List<Throwable> causes = causes(thrown);
        boolean isCheck = isCheck(thrown);
        StringBuilder message = new StringBuilder(isCheck ? words(thrown) : "");
        for (Throwable cause : causes) {
            String name = cause.getClass().getName();
            boolean isWrapper = cause != causes.get(causes.size() - 1) && name.startsWith("org.junit.");
            String told = name + (messageOf(cause).isEmpty() ? "" : ": " + messageOf(cause).strip());
            if (!isCheck(cause) && !isWrapper && message.indexOf(told) < 0) {
                message.append(message.length() == 0 ? "" : "\nCaused by: ").append(told);
            }
        }
        record.put("is_late", isCheck && messageOf(thrown).matches("(?s).*(timed out after|exceeded timeout of) \\d.*"));
        return record.put("status", isCheck ? "failed" : "crashed").put("message", message.toString())
                .put("values", isCheck ? values(causes) : null).put("frames", frames(causes));
    }

    /** The record of a test in which some thread, whose stack this is, ends the program. */
    Json ofExit(StackTraceElement[] stack) {
        Throwable exit = new Throwable();
        exit.setStackTrace(stack);
        return new Json().put("status", "crashed").put("message", "System.exit was called before the test had ended")
                .put("startup_ms", startupMs).put("frames", frames(List.of(exit)));
    }

    /** Whether the test found something wrong. An assert statement in the student's code is a crash. */
    private boolean isCheck(Throwable failure) {
        StackTraceElement[] stack = failure.getStackTrace();
        String file = stack.length == 0 ? null : index.fileOf(stack[0]);
        String origin = stack.length == 0 ? "" : stack[0].getClassName();
        return failure instanceof AssertionError && (file == null || file.startsWith("tests/"))
                || failure.getClass().getName().equals("org.junit.runners.model.TestTimedOutException")
                || origin.matches("org\\.junit\\..*(\\.Timeout\\w+|\\.ExpectException)");
    }

    /** A failure and what led to it. Of the several failures of an assertAll, that is the first. */
    private static List<Throwable> causes(Throwable failure) {
        List<Throwable> causes = new ArrayList<>();
        while (failure != null && causes.size() < MAX_CAUSES) {
            causes.add(failure);
            Object parts = ask(failure, "getFailures");
            Object first = parts instanceof List && !((List<?>) parts).isEmpty() ? ((List<?>) parts).get(0) : null;
            failure = first instanceof Throwable ? (Throwable) first : failure.getCause();
        }
        return causes;
    }

    private List<Json> frames(List<Throwable> causes) {
        List<Json> frames = new ArrayList<>();
        Set<String> seen = new LinkedHashSet<>();
        for (int at = causes.size() - 1; at >= 0; at--) {
            for (StackTraceElement frame : causes.get(at).getStackTrace()) {
                String file = index.fileOf(frame);
                int line = frame.getLineNumber();
                if (file != null && line > 0 && frames.size() < MAX_FRAMES && seen.add(file + ":" + line)) {
                    frames.add(new Json().put("file", file).put("line", line));
                }
            }
        }
        return frames;
    }

    /** An assertion's message. AssertJ and Hamcrest spread one sentence over several lines. */
    private static String words(Throwable failure) {
        String message = messageOf(failure).replace("org.opentest4j.AssertionFailedError: ", "")
                .replaceAll("(?m)^\\s*at \\S+\\(\\S+\\.java:\\d+\\)$\\n?", "").strip();
        String line = message.replaceAll("\\s*\\n\\s*", " ");
        boolean isSpread = messageOf(failure).matches("(?s)( ?\\n|expected ?: [^<]).*");
        if (message.isEmpty()) {
            return "the assertion does not hold";
        }
        return !isSpread ? message : line.length() <= MAX_SUMMARY_CHARS ? line
                : line.substring(0, MAX_SUMMARY_CHARS) + "\n" + message;
    }

    private static Json values(List<Throwable> causes) {
        for (Throwable cause : causes) {
            Object expected = text(ask(cause, "getExpected"));
            Object actual = text(ask(cause, "getActual"));
            // JUnit 4 keeps the values only where both are strings.
            Matcher told = Pattern.compile("(?s)expected: ?<(.*?)> but was: ?<(.*)>$").matcher(messageOf(cause));
            if (expected == null && cause.getClass().getName().matches("(java\\.lang|junit\\.framework)\\.Assert.*")
                    && told.find()) {
                expected = told.group(1);
                actual = told.group(2);
            }
            if (expected != null && actual != null) {
                return new Json().put("left", expected).put("right", actual).put("left_is_expected", true);
            }
        }
        return null;
    }

    private static Object text(Object value) {
        return value == null || value instanceof String ? value : ask(value, "getStringRepresentation");
    }

    /** This may be the student's method, and JUnit ignores what a listener throws. */
    static String messageOf(Throwable failure) {
        try {
            return failure.getMessage() == null ? "" : failure.getMessage();
        } catch (Throwable faulty) {
            return "";
        }
    }

    /** Calls a method that only some libraries' failures have. */
    private static Object ask(Object target, String method) {
        try {
            return target.getClass().getMethod(method).invoke(target);
        } catch (ReflectiveOperationException absent) {
            return null;
        }
    }
}
