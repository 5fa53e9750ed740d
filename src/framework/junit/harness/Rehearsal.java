package judge.unit;

import java.util.ArrayList;
import java.util.List;

/** Compiles and runs samples, so that the JVM can list the classes that are worth an archive. */
final class Rehearsal {
    private Rehearsal() {}

    /** The arguments are those of {@code Compile}. */
    public static void main(String[] args) throws Exception {
        Compile.compile(List.of(args));
        Index index = new Index(".judge/classes");
        List<Listed> tests = new ArrayList<>();
        for (String name : index.files.keySet()) {
            Harness.collect(Harness.load(name), tests);
        }
        for (Listed test : tests) {
            Outcome outcome = new Outcome(index);
            Harness.run(test.id, outcome);
            outcome.json();
        }
    }
}
