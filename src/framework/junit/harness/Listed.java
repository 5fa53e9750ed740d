package judge.unit;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One test of a file. */
final class Listed {
    /** What an object without a toString prints differs from run to run. */
    private static final String ADDRESS = "(?s).*([\\w;]@[0-9a-f]{5,8}\\b|\\$\\$Lambda).*";

    final String id;
    private final Class<?> type;
    private final String method;
    private final String variant;

    /** {@code label} is JUnit's name for the run {@code number} of a method that has several, or null. */
    Listed(String id, Class<?> type, String method, String label, int number) {
        this.id = id;
        this.type = type;
        this.method = method;
        boolean isUseless = label != null && (label.isBlank() || label.matches(ADDRESS));
        this.variant = isUseless ? String.valueOf(number) : label;
    }

    /** The test's classes, from the outermost, and then its method. */
    private List<String> path() {
        List<String> names = new ArrayList<>(List.of(method));
        for (Class<?> it = type; it != null; it = it.getEnclosingClass()) {
            names.add(0, it.getSimpleName());
        }
        return names;
    }

    /** The line of the method in {@code source}, or 0 if it is inherited from another file. */
    int line(String source) {
        int at = 0;
        for (String name : path()) {
            String declaration = "\\bclass\\s+NAME\\b|(\\bvoid|[\\w>\\]](?<!return|new|->))\\s+NAME\\s*\\([^;{]*\\{";
            Matcher found = Pattern.compile(declaration.replace("NAME", Pattern.quote(name))).matcher(source);
            if (!found.find(at)) {
                return 0;
            }
            at = source.indexOf(name, found.start() + (found.group(1) == null ? 0 : found.group(1).length()));
        }
        return source.substring(0, at).split("\n", -1).length;
    }

    /** A field of the method's GradedTest, which the libraries for Gradescope each define in their way. */
    private Object graded(String names) throws ReflectiveOperationException {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Method candidate : owner.getDeclaredMethods()) {
                for (Annotation mark : candidate.getAnnotations()) {
                    Class<?> kind = mark.annotationType();
                    boolean isOwn = candidate.getName().equals(method) && kind.getSimpleName().equals("GradedTest");
                    for (Method field : kind.getDeclaredMethods()) {
                        if (isOwn && field.getName().matches(names) && field.trySetAccessible()) {
                            return field.invoke(mark);
                        }
                    }
                }
            }
        }
        return null;
    }

    /** A case is named after its file, so the class of that name is not repeated. */
    Json json(String idPrefix, String file, String source) throws ReflectiveOperationException {
        List<String> names = path();
        if (file.endsWith("/" + names.get(0) + ".java")) {
            names.remove(0);
        }
        int line = line(source);
        Object visibility = graded("visibility");
        return new Json().put("id", idPrefix + id).put("name", String.join(".", names))
                .put("variant", variant).put("line", line > 0 ? line : null).put("weight", graded("max_score|points"))
                .put("is_secret", visibility != null && !visibility.toString().equalsIgnoreCase("visible"));
    }
}
