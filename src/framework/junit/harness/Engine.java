package judge.unit;

import java.util.List;

/** One generation of JUnit. Each is built only where its jars are present. */
interface Engine {
    /** The tests of one class, which need not be a class of tests. */
    List<Listed> list(Class<?> type) throws Exception;

    /** Runs the test that was listed with this id. */
    void run(String id, Outcome outcome) throws Exception;
}
