package restate.testing;

import com.google.common.base.CaseFormat;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads comments from the source as Markdown. A comment that is missing is empty. */
public final class Javadoc {
  private static final Pattern CODE = Pattern.compile("\\{@(?:code|link) ([^}]*)}");

  private Javadoc() {}

  /** Returns the type's comment, without its tags. */
  public static String of(Class<?> type) {
    return parts(type).get(0);
  }

  /** Returns what a record's comment says of one component. */
  public static String of(Class<?> record, String component) {
    return parts(record).stream()
        .skip(1)
        .filter(part -> part.startsWith(component + " "))
        .map(part -> part.substring(component.length() + 1))
        .findFirst()
        .orElse("");
  }

  public static String of(Enum<?> constant) {
    String source = source(constant.getDeclaringClass());
    int start = source.indexOf("enum " + constant.getDeclaringClass().getSimpleName() + " ");
    return before(constant.name() + "\\b", source.substring(start));
  }

  /** Returns the text of the file that declares the type. */
  public static String source(Class<?> type) {
    String file = type.getNestHost().getName().replace('.', '/') + ".java";
    return TestFiles.read(Path.of("src/main/java", file));
  }

  private static List<String> parts(Class<?> type) {
    String declaration = "(?:\\w+ )*(?:record|class|enum) " + type.getSimpleName() + "\\b";
    return List.of(before(declaration, source(type)).split(" @param ", -1));
  }

  private static String before(String declaration, String source) {
    Matcher found =
        Pattern.compile("/\\*\\*((?:[^*]++|\\*(?!/))*+)\\*/\\s*" + declaration).matcher(source);
    if (!found.find()) {
      return "";
    }
    String text = found.group(1).replaceAll("(\\s*\n\\s*\\*?)+\\s*", " ").strip();
    return CODE.matcher(text)
        .replaceAll(code -> Matcher.quoteReplacement("`" + asInJson(code.group(1)) + "`"));
  }

  private static String asInJson(String name) {
    return name.matches("[a-z]\\w*")
        ? CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, name)
        : name;
  }
}
