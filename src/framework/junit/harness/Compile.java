package judge.unit;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * The compiler, for sources that keep their own names whatever their classes are called. Beside the
 * classes it writes an index, whose rows {@code Index} explains.
 *
 * <p>The arguments are javac's options, {@code --}, the sources that must all build, {@code --}, and
 * those that are left out if they do not. Of these last, one must build.
 */
final class Compile implements TaskListener {
    private static final String CLASSES = ".judge/classes";

    private final Set<String> index = new LinkedHashSet<>();
    private final StringWriter said = new StringWriter();
    private final JavacTask task;

    private Compile(List<String> options, List<Source> sources) {
        task = (JavacTask) ToolProvider.getSystemJavaCompiler()
                .getTask(said, null, null, options, null, sources);
        task.addTaskListener(this);
    }

    public static void main(String[] args) throws IOException {
        String errors = compile(List.of(args));
        System.err.print(errors);
        Runtime.getRuntime().halt(errors.isEmpty() ? 0 : 1);
    }

    /** Returns the compiler's first message, or nothing if enough was built. */
    static String compile(List<String> args) throws IOException {
        int first = args.indexOf("--");
        int second = args.lastIndexOf("--");
        List<String> options = new ArrayList<>(args.subList(0, first));
        String path = System.getProperty("judge.first", CLASSES) + ":" + System.getProperty("java.class.path");
        options.addAll(List.of("-g", "-proc:none", "-Xmaxerrs", "10000", "-XDshould-stop.ifError=FLOW"));
        // The usual way to join strings takes each new JVM long to set up.
        options.add("-XDstringConcat=inline");
        options.addAll(List.of("-d", CLASSES, "-sourcepath", CLASSES, "-classpath", path));
        List<Source> sources = new ArrayList<>();
        for (int at = first + 1; at < args.size(); at++) {
            if (at != second) {
                sources.add(new Source(args.get(at), at > second));
            }
        }
        Files.createDirectories(Path.of(CLASSES));
        String errors = null;
        while (true) {
            Compile round = new Compile(options, sources);
            if (round.task.call()) {
                Files.write(Path.of(CLASSES, "index"), round.index);
                return "";
            }
            String message = "\n" + round.said;
            errors = errors == null ? round.said + "\n" : errors;
            if (!sources.removeIf(it -> it.isOptional && it.isBlamedBy(message))
                    || sources.stream().noneMatch(it -> it.isOptional)) {
                return errors;
            }
        }
    }

    @Override
    public void finished(TaskEvent event) {
        if (event.getKind() != TaskEvent.Kind.ANALYZE || event.getTypeElement() == null) {
            return;
        }
        String file = event.getSourceFile().getName();
        index.add("class\t" + event.getTypeElement().getQualifiedName() + "\t" + file.replace('\n', ' '));
        Trees trees = Trees.instance(task);
        if (!file.startsWith("tests/") || trees.getPath(event.getTypeElement()) == null) {
            return;
        }
        new TreePathScanner<Void, Void>() {
            @Override
            public Void visitIdentifier(IdentifierTree name, Void nothing) {
                Element meant = trees.getElement(getCurrentPath());
                if (meant instanceof TypeElement && meant.getEnclosingElement() != null
                        && meant.getEnclosingElement().getKind() == ElementKind.PACKAGE) {
                    note((TypeElement) meant, event.getCompilationUnit());
                }
                return null;
            }
        }.scan(trees.getPath(event.getTypeElement()), null);
    }

    /** Notes whether a name in a test means a class of the test's own package, or one from a wildcard. */
    private void note(TypeElement meant, CompilationUnitTree unit) {
        String name = meant.getSimpleName().toString();
        String home = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
        List<String> wildcards = new ArrayList<>(List.of("java.lang."));
        for (ImportTree line : unit.getImports()) {
            String imported = String.valueOf(line.getQualifiedIdentifier());
            if (imported.endsWith("." + name)) {
                return;
            } else if (imported.endsWith(".*") && !imported.equals(home + "*")) {
                wildcards.add(imported.replace("*", ""));
            }
        }
        boolean isLocal = meant.getQualifiedName().contentEquals(home + name);
        index.add((isLocal ? "local\t" : "imported\t") + name + "\t" + meant.getQualifiedName());
        for (String wildcard : isLocal ? wildcards : List.<String>of()) {
            TypeElement hidden = task.getElements().getTypeElement(wildcard + name);
            if (hidden != null && hidden.getModifiers().contains(Modifier.PUBLIC)) {
                index.add("hides\t" + name + "\t" + wildcard + name);
            }
        }
    }

    private static final class Source extends SimpleJavaFileObject {
        private final String name;
        private final boolean isOptional;

        Source(String name, boolean isOptional) {
            super(Path.of(name).toUri(), Kind.SOURCE);
            this.name = name;
            this.isOptional = isOptional;
        }

        boolean isBlamedBy(String message) {
            return message.lines().anyMatch(it -> it.startsWith(name + ":") && it.contains(": error: "));
        }

        @Override
        public String getName() {
            return name;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreErrors) throws IOException {
            return new String(Files.readAllBytes(Path.of(name)), StandardCharsets.UTF_8);
        }

        /** The compiler also asks whether this is a module-info or a package-info. */
        @Override
        public boolean isNameCompatible(String simpleName, Kind kind) {
            return kind == Kind.SOURCE && !simpleName.endsWith("-info");
        }
    }
}
