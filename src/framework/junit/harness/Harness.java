package judge.unit;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Lists the tests of a file, or runs one. The arguments are the built folders, the file, and any id. */
final class Harness {
    private static final String MARK = ".wanted";

    private Harness() {}

    public static void main(String[] args) throws Exception {
        Path report = takeReportName();
        Index index = new Index(args[0]);
        PrintStream out = System.out;
        if (args.length == 2) {
            System.setOut(new PrintStream(OutputStream.nullOutputStream()));
            try {
                end(report, list(index, args[1], Files.readString(Path.of(".judge/source"))), true);
            } catch (Exception | Error failure) {
                failure.printStackTrace(out);
                Runtime.getRuntime().halt(1);
            }
        }
        String[] id = args[2].split("\\|", 2);
        String changed = index.changedMeaning(List.of(id[0].split(",")));
        if (changed != null) {
            end(report, new Json().put("status", "unbuilt").put("message", changed), false);
        }
        Outcome outcome = new Outcome(index);
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
                    if (Arrays.toString(stack).contains("java.lang.Runtime.exit(")) {
                        end(report, outcome.ofExit(stack), false);
                    }
                }
            }
        });
        run(id[1], outcome);
        out.flush();
        end(report, outcome.json(), outcome.isPass());
    }

    /** The code under test could read an argument, so the name comes as a file that is gone by then. */
    private static Path takeReportName() throws IOException {
        for (String name : new File(".judge").list()) {
            if (name.endsWith(MARK)) {
                Files.delete(Path.of(".judge", name));
                return Path.of(".judge", name.replace(MARK, ""));
            }
        }
        throw new IOException("no report is wanted");
    }

    /** Halts, so that no thread and no shutdown hook of the student's has the last word. */
    private static void end(Path report, Object record, boolean isSuccess) {
        try {
            Thread.interrupted();
            Files.write(report, record.toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException failure) {
            System.err.println(failure);
        }
        Runtime.getRuntime().halt(isSuccess ? 0 : 1);
    }

    static void run(String id, Outcome outcome) {
        try {
            engine(id.startsWith("[") ? "Jupiter" : "Vintage").run(id, outcome);
        } catch (Exception | Error failure) {
            outcome.failed(failure);
        }
    }

    private static List<Json> list(Index index, String file, String source) throws Exception {
        List<Listed> tests = new ArrayList<>();
        for (var entry : index.files.entrySet()) {
            if (entry.getValue().equals(file)) {
                collect(load(entry.getKey()), tests);
            }
        }
        tests.sort(Comparator.comparingInt(test -> test.line(source)));
        List<Json> listed = new ArrayList<>();
        for (Listed test : tests) {
            listed.add(test.json(String.join(",", index.local.keySet()) + "|", file, source));
        }
        return listed;
    }

    /** Adds the tests of a class, and those of its static classes. */
    static void collect(Class<?> type, List<Listed> tests) throws Exception {
        for (String name : List.of("Jupiter", "Vintage")) {
            if (!Modifier.isAbstract(type.getModifiers()) && Harness.class.getResource(name + ".class") != null) {
                tests.addAll(engine(name).list(type));
            }
        }
        Class<?>[] members = type.getDeclaredClasses();
        Arrays.sort(members, Comparator.comparing(Class::getName));
        for (Class<?> member : members) {
            if (Modifier.isStatic(member.getModifiers())) {
                collect(member, tests);
            }
        }
    }

    static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, false, Harness.class.getClassLoader());
    }

    private static Engine engine(String name) throws ReflectiveOperationException {
        return (Engine) load("judge.unit." + name).getDeclaredConstructor().newInstance();
    }
}
