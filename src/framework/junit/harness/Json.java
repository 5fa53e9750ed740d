package judge.unit;

import java.util.StringJoiner;

/** A JSON object. A list of them prints as a JSON array. */
final class Json {
    /** With this many characters in each text, a record stays within the size that is read. */
    private static final int MAX_CHARS = 200_000;

    private final StringJoiner fields = new StringJoiner(",", "{", "}");

    /** Adds a field, unless the value is null. */
    Json put(String name, Object value) {
        if (value != null) {
            fields.add(quote(name) + ":" + (value instanceof String ? quote((String) value) : value));
        }
        return this;
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.substring(0, Math.min(text.length(), MAX_CHARS)).toCharArray()) {
            if (c < ' ' || c == '"' || c == '\\') {
                quoted.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }

    @Override
    public String toString() {
        return fields.toString();
    }
}
