package restate.docs;

import java.util.List;
import java.util.stream.Stream;

/** Finds the calls of restate in a script, without running it. */
final class ShellCommands {
  private static final String WORD = "(?:'[^']*'|\"[^\"]*\"|[^\\s'\"|;&<>()#])+";
  private static final String PROGRAM = "(?:(?:\\.|[\\w/]*/bin)/)?restate|\\$RESTATE";
  private static final String CALL =
      "(?m)(?:^ *|[;&|(*=] *)(?:" + PROGRAM + ")((?: +(?!\\d>)" + WORD + ")+)";

  private ShellCommands() {}

  /** Returns each call's arguments. What a nested command would print is taken to be 1. */
  static Stream<List<String>> in(String script) {
    String plain =
        script
            .replace("\\\n", " ")
            .replaceAll("(?m)^ *#.*", "")
            .replaceAll("\"\\$\\(.*?\\)\"", "1");
    return Page.find(CALL, plain)
        .map(call -> Page.find("(" + WORD + ")", call).map(ShellCommands::unquoted).toList());
  }

  private static String unquoted(String word) {
    return word.replaceAll("'([^']*)'|\"([^\"]*)\"", "$1$2");
  }
}
