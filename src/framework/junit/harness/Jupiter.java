package judge.unit;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectUniqueId;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5 and later. It uses only what 5.3 has, which is the version in Ubuntu 22.04. */
final class Jupiter implements Engine {
    private final Launcher launcher = LauncherFactory.create(LauncherConfig.builder()
            .enableTestEngineAutoRegistration(false)
            .enableTestExecutionListenerAutoRegistration(false)
            .addTestEngines(new JupiterTestEngine())
            .build());

    private static LauncherDiscoveryRequest request(DiscoverySelector selector) {
        return LauncherDiscoveryRequestBuilder.request().selectors(selector)
                .configurationParameter("junit.jupiter.conditions.deactivate", "org.junit.*DisabledCondition")
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                .build();
    }

    @Override
    public List<Listed> list(Class<?> type) throws ClassNotFoundException {
        TestPlan plan = launcher.discover(request(selectClass(type)));
        List<Listed> tests = new ArrayList<>();
        for (TestIdentifier root : plan.getRoots()) {
            for (TestIdentifier node : plan.getDescendants(root)) {
                if (node.isTest()) {
                    tests.add(listed(node, (MethodSource) node.getSource().orElseThrow(), null, 0));
                } else if (plan.getChildren(node).isEmpty()) {
                    expand(node, tests);
                }
            }
        }
        return tests;
    }

    /** Only a run shows which tests a template or a factory makes. */
    private void expand(TestIdentifier maker, List<Listed> tests) throws ClassNotFoundException {
        List<TestIdentifier> made = new ArrayList<>();
        Outcome outcome = new Outcome(null);
        launcher.execute(request(selectUniqueId(maker.getUniqueId())), new Listener(maker.getUniqueId(), outcome) {
            @Override
            public void dynamicTestRegistered(TestIdentifier node) {
                made.add(node);
            }
        });
        Object own = maker.getSource().orElse(null);
        Map<String, String> labels = new HashMap<>();
        int number = 0;
        for (TestIdentifier node : made) {
            String outer = labels.get(node.getParentId().orElse(""));
            String label = (outer == null ? "" : outer + ", ") + node.getDisplayName().replaceFirst("^\\[\\d+] ?", "");
            labels.put(node.getUniqueId(), label);
            if (node.isTest()) {
                Object source = own instanceof MethodSource ? own : node.getSource().orElse(null);
                tests.add(listed(node, (MethodSource) source, label, ++number));
            }
        }
        // A maker that fails stands for its tests, so that the reference is seen to fail it.
        if (!outcome.isPass() && own instanceof MethodSource) {
            tests.add(listed(maker, (MethodSource) own, null, 0));
        }
    }

    private static Listed listed(TestIdentifier node, MethodSource source, String label, int number)
            throws ClassNotFoundException {
        return new Listed(node.getUniqueId(), Harness.load(source.getClassName()), source.getMethodName(), label, number);
    }

    @Override
    public void run(String id, Outcome outcome) {
        try {
            launcher.execute(request(selectUniqueId(UniqueId.parse(id))), new Listener(id, outcome));
        } catch (RuntimeException failure) {
            outcome.notFound(failure);
        }
    }

    /** Hears of one test and of all that it lies in, since a BeforeAll or an AfterAll fails it too. */
    private static class Listener implements TestExecutionListener {
        private final String id;
        private final Outcome outcome;

        Listener(String id, Outcome outcome) {
            this.id = id;
            this.outcome = outcome;
        }

        @Override
        public void executionStarted(TestIdentifier node) {
            if (id.equals(node.getUniqueId())) {
                outcome.started();
            }
        }

        @Override
        public void executionSkipped(TestIdentifier node, String reason) {
            if (id.startsWith(node.getUniqueId())) {
                outcome.skipped(reason);
            }
        }

        @Override
        public void executionFinished(TestIdentifier node, TestExecutionResult result) {
            Throwable thrown = result.getThrowable().orElse(null);
            if (!id.startsWith(node.getUniqueId())) {
                return;
            } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                outcome.skipped(thrown == null ? null : Outcome.messageOf(thrown));
            } else if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                outcome.failed(thrown == null ? new AssertionError() : thrown);
            } else if (id.equals(node.getUniqueId())) {
                outcome.finished();
            }
        }
    }
}
