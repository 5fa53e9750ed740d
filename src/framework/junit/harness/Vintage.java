package judge.unit;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import junit.framework.TestCase;
import org.junit.Test;
import org.junit.internal.runners.ErrorReportingRunner;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** JUnit 3 and 4, which need nothing of JUnit 5 and start much sooner without it. */
final class Vintage implements Engine {
    @Override
    public List<Listed> list(Class<?> type) throws Exception {
        List<Listed> tests = new ArrayList<>();
        if (!hasTests(type)) {
            return tests;
        }
        Runner runner = Request.aClass(type).getRunner();
        if (runner instanceof ErrorReportingRunner) {
            throw new Exception(new JUnitCore().run(runner).getFailures().get(0).getException());
        }
        for (var test : byId(type, runner).entrySet()) {
            String[] id = test.getKey().split("#");
            String rest = test.getValue().getMethodName().substring(id[1].length()).strip();
            String label = rest.isEmpty() ? null : rest.replaceFirst("(?s)^[\\[(](.*)[\\])]$", "$1");
            tests.add(new Listed(test.getKey(), type, id[1], label, Integer.parseInt(id[2])));
        }
        return tests;
    }

    private static boolean hasTests(Class<?> type) {
        boolean found = type.isAnnotationPresent(RunWith.class) || TestCase.class.isAssignableFrom(type);
        for (Class<?> it = type; it != null; it = it.getSuperclass()) {
            for (Method method : it.getDeclaredMethods()) {
                found |= method.isAnnotationPresent(Test.class);
            }
        }
        return found;
    }

    /**
     * The class's own tests, without those of a suite's other members. A parameter is known by its
     * number, since its name may come from the student's toString.
     */
    private static Map<String, Description> byId(Class<?> type, Runner runner) {
        Map<String, Description> tests = new LinkedHashMap<>();
        Map<String, Integer> counts = new HashMap<>();
        List<Description> pending = new ArrayList<>(List.of(runner.getDescription()));
        while (!pending.isEmpty()) {
            Description next = pending.remove(0);
            pending.addAll(0, next.getChildren());
            if (next.isTest() && next.getMethodName() != null && type.getName().equals(next.getClassName())) {
                String method = next.getMethodName().split("[\\[(# ]", 2)[0];
                counts.put(method, counts.getOrDefault(method, 0) + 1);
                tests.put(type.getName() + "#" + method + "#" + counts.get(method), next);
            }
        }
        return tests;
    }

    @Override
    public void run(String id, Outcome outcome) throws Exception {
        Class<?> type;
        try {
            type = Harness.load(id.split("#")[0]);
        } catch (ClassNotFoundException absent) {
            return;
        }
        Runner runner = Request.aClass(type).getRunner();
        JUnitCore core = new JUnitCore();
        if (runner instanceof ErrorReportingRunner) {
            outcome.notFound(core.run(runner).getFailures().get(0).getException());
            return;
        }
        Description test = byId(type, runner).get(id);
        if (test == null) {
            return;
        }
        Filter.matchMethodDescription(test).apply(runner);
        core.addListener(new RunListener() {
            /** Some runners take no filter. A failure outside any test is a BeforeClass's or a rule's. */
            private boolean concerns(Description other) {
                return other.equals(test) || other.getMethodName() == null;
            }

            @Override
            public void testStarted(Description started) {
                outcome.started();
            }

            @Override
            public void testFinished(Description finished) {
                if (finished.equals(test)) {
                    outcome.finished();
                }
            }

            @Override
            public void testFailure(Failure failure) {
                if (concerns(failure.getDescription())) {
                    outcome.failed(failure.getException());
                }
            }

            @Override
            public void testAssumptionFailure(Failure failure) {
                if (concerns(failure.getDescription())) {
                    outcome.skipped(Outcome.messageOf(failure.getException()));
                }
            }

            @Override
            public void testIgnored(Description ignored) {
                if (concerns(ignored)) {
                    outcome.skipped(null);
                }
            }
        });
        core.run(runner);
    }
}
