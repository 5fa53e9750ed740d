package judge.unit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What {@code Compile} has noted about the classes. */
final class Index {
    /** The source of each top-level class of the tests and of the code. */
    final Map<String, String> files = new LinkedHashMap<>();
    /** The names in the tests that mean a class of their own package, each with its full name. */
    final Map<String, String> local = new TreeMap<>();
    /** The same for those that a wildcard import provides. */
    private final Map<String, String> imported = new TreeMap<>();
    /** Those local names that a wildcard import would provide too, each with that other class. */
    private final Map<String, String> hides = new TreeMap<>();

    /** Reads the index in each folder of a class path. */
    Index(String folders) throws IOException {
        var tables = Map.of("class", files, "local", local, "imported", imported, "hides", hides);
        for (String folder : folders.split(":")) {
            for (String line : Files.readAllLines(Path.of(folder, "index"))) {
                String[] row = line.split("\t", 3);
                tables.get(row[0]).putIfAbsent(row[1], row[2]);
            }
        }
    }

    /** The source of a frame, or null if that is a library's. */
    String fileOf(StackTraceElement frame) {
        String name = frame.getClassName();
        int inner = name.indexOf('$', 1);
        return files.getOrDefault(name, inner < 0 ? null : files.get(name.substring(0, inner)));
    }

    /**
     * Says which name in the tests means another class than it did with the reference, if one does. A
     * student's Math could pass any test, and so could java.util's Stack in the place of the student's.
     */
    String changedMeaning(List<String> localWithReference) {
        for (var name : hides.entrySet()) {
            if (!localWithReference.contains(name.getKey())) {
                return "your class " + name.getKey() + " takes the place of " + name.getValue()
                        + " in the tests, so it needs another name";
            }
        }
        for (String name : localWithReference) {
            if (imported.containsKey(name) && !local.containsKey(name) && !files.containsKey(imported.get(name))) {
                return "the tests need your own class " + name + ", and found only " + imported.get(name);
            }
        }
        return null;
    }
}
