package restate.expression;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.avatica.util.Quoting;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.commons.text.StringEscapeUtils;
import restate.error.Wording;

/**
 * Parses Hive's SQL with Calcite, after respelling each token that standard SQL spells otherwise.
 * All names are quoted, since the standard reserves hundreds that are usual for columns.
 */
final class HiveSyntax {
  /** The function that stands for a pair of parentheses, of which the parser keeps no trace. */
  static final String GROUP = "()";

  /** Starts the name that stands for an operator the parser lacks, as in {@code a / `:div` / b}. */
  static final String MARK = ":";

  private static final int LONGEST = 20_000;
  private static final int DEEPEST = 50;

  private static final String WORD = "[\\p{L}_][\\p{L}\\p{N}_]*+";
  private static final String NUMBER = "(?:\\d++\\.?\\d*+|\\.\\d++)(?:e[+-]?\\d++)?";
  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "--[^\\n]*+|/\\*.*?\\*/",
              "'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|(?:`[^`]*+`)++",
              "as\\s++[a-z](?:[\\w\\s<>:,`]++|\\([\\d\\s,]*+\\))*+(?=\\))",
              NUMBER + "\\w*+",
              WORD,
              "<=>|[<>=!]=|<>|\\|\\||&&|\\S"),
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
  private static final Pattern SUFFIXED_NUMBER = Pattern.compile("(" + NUMBER + ")(bd|[lsydf])?");
  private static final Pattern ESCAPE =
      Pattern.compile("\\\\(u\\p{XDigit}{4}|[01][0-7]{2}|.)", Pattern.DOTALL);
  private static final Pattern UNIT =
      Pattern.compile("(year|quarter|month|week|day|hour|minute|second)s?");

  private static final Map<String, String> RESPELLED =
      Map.of(
          "==", "=",
          "<=>", "IS NOT DISTINCT FROM",
          "!", "NOT",
          "&&", "AND",
          "regexp", "RLIKE",
          "div", "/ `:div` /",
          "|", "^ `:|` ^");
  private static final Set<String> KEYWORDS =
      Set.of(
          ("and or not is null true false in between like ilike rlike escape distinct from for case"
                  + " when then else end interval both leading trailing")
              .split(" "));

  /** Functions whose arguments have a syntax of their own. */
  private static final Set<String> SPECIAL_FORMS =
      Set.of("cast", "try_cast", "trim", "substring", "position");

  private static final Set<String> UNIT_FIRST = Set.of("extract", "timestampadd", "timestampdiff");

  private final List<String> tokens;
  private final Set<String> columns;

  private HiveSyntax(String sql, Set<String> columns) {
    this.columns = columns;
    this.tokens =
        TOKEN
            .matcher(sql)
            .results()
            .map(MatchResult::group)
            .filter(token -> !token.startsWith("--") && !token.startsWith("/*"))
            .toList();
  }

  /** Parses an expression. Names in the tree are in lower case. */
  static SqlNode parse(String sql, Set<String> columns) {
    if (sql.length() > LONGEST) {
      throw new IllegalArgumentException(
          "an expression has at most " + Wording.count(LONGEST, "character"));
    }
    return new HiveSyntax(sql, columns).parse();
  }

  private SqlNode parse() {
    checkDepth();
    List<String> standard = new ArrayList<>();
    // Each token gets its own line, so the line of a syntax error names the user's token.
    List<String> tokenOfLine = new ArrayList<>();
    for (int at = 0; at < tokens.size(); at++) {
      String spelling = respell(at);
      standard.add(spelling);
      tokenOfLine.addAll(Collections.nCopies((int) spelling.lines().count(), tokens.get(at)));
    }
    if (standard.isEmpty()) {
      throw new IllegalArgumentException("the expression is empty");
    }
    SqlParser.Config config =
        SqlParser.config()
            .withQuoting(Quoting.BACK_TICK)
            .withQuotedCasing(Casing.TO_LOWER)
            .withIdentifierMaxLength(LONGEST)
            .withConformance(SqlConformanceEnum.LENIENT);
    try {
      return SqlParser.create(String.join("\n", standard), config).parseExpression();
    } catch (SqlParseException e) {
      int line = e.getPos() == null ? tokenOfLine.size() : e.getPos().getLineNum();
      String near = tokenOfLine.get(Math.max(Math.min(line, tokenOfLine.size()), 1) - 1);
      throw new IllegalArgumentException("the SQL is not valid near " + Wording.quoted(near), e);
    }
  }

  private void checkDepth() {
    int depth = 0;
    for (int at = 0; at < tokens.size(); at++) {
      depth +=
          switch (lower(at)) {
            case "(", "[", "case" -> 1;
            case ")", "]", "end" -> -1;
            default -> 0;
          };
      if (depth > DEEPEST) {
        throw new IllegalArgumentException("an expression nests at most " + DEEPEST + " deep");
      }
    }
  }

  private String respell(int at) {
    String token = lower(at);
    if (isString(at)) {
      return string(at);
    }
    if (token.matches("(?s)as\\s.+")) {
      return "AS `" + token.substring("as".length()).replace("`", "").strip() + "`";
    }
    if (token.matches("\\.?\\d.*")) {
      return number(token);
    }
    if (token.equals("(") && startsGroup(at)) {
      return "`" + GROUP + "`(";
    }
    if (token.equals("'") || token.equals("\"") || token.equals("`")) {
      throw new IllegalArgumentException("a " + token + " is not closed");
    }
    if (isName(at) && !token.startsWith("`")) {
      return name(at);
    }
    return RESPELLED.getOrDefault(token, token);
  }

  private boolean startsGroup(int at) {
    return !isName(at - 1) && !lower(at - 1).equals("in") && !lower(at - 1).equals("interval");
  }

  private boolean isName(int at) {
    String token = lower(at);
    boolean isSyntax = KEYWORDS.contains(token) || RESPELLED.containsKey(token);
    return token.startsWith("`")
        || (token.matches(WORD) && (!isSyntax || lower(at - 1).equals(".")));
  }

  private String name(int at) {
    String name = lower(at);
    boolean isCall = lower(at + 1).equals("(");
    if (name.equals("select") && !columns.contains(name)) {
      throw new IllegalArgumentException("a subquery is not allowed: an expression sees one row");
    }
    if (name.equals("over") && lower(at - 1).equals(")")) {
      throw new IllegalArgumentException("a window is not allowed: an expression sees one row");
    }
    if (isCall ? SPECIAL_FORMS.contains(name) || UNIT_FIRST.contains(name) : isUnitOrType(at)) {
      return name;
    }
    return "`" + name + "`";
  }

  private boolean isUnitOrType(int at) {
    String name = lower(at);
    if (name.equals("date") || name.equals("timestamp")) {
      return isString(at + 1);
    }
    // A name that directly follows an operand can only be the unit of an interval.
    boolean followsOperand =
        isString(at - 1) || isName(at - 1) || lower(at - 1).matches("\\)|\\.?\\d.*");
    return (followsOperand && UNIT.matcher(name).matches())
        || (lower(at - 1).equals("(") && UNIT_FIRST.contains(lower(at - 2)));
  }

  private static String number(String token) {
    Matcher parts = SUFFIXED_NUMBER.matcher(token);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          Wording.quoted(token) + " is not a number; put such a name in backticks");
    }
    boolean floating = "d".equals(parts.group(2)) || "f".equals(parts.group(2));
    return parts.group(1) + (floating && !token.contains("e") ? "e0" : "");
  }

  private String string(int at) {
    if (isString(at + 1)) {
      throw new IllegalArgumentException("write a quote inside a string as \\', not as ''");
    }
    String token = tokens.get(at);
    String text =
        ESCAPE
            .matcher(token.substring(1, token.length() - 1))
            .replaceAll(escape -> Matcher.quoteReplacement(unescape(escape)));
    return "'" + text.replace("'", "''") + "'";
  }

  private static String unescape(MatchResult escape) {
    return switch (escape.group(1)) {
      case "%", "_" -> escape.group();
      case "Z" -> "\032";
      case "0", "b", "n", "r", "t" -> StringEscapeUtils.unescapeJava(escape.group());
      default ->
          escape.group(1).length() < 3
              ? escape.group(1)
              : StringEscapeUtils.unescapeJava(escape.group());
    };
  }

  private boolean isString(int at) {
    String token = lower(at);
    return token.length() > 1 && (token.startsWith("'") || token.startsWith("\""));
  }

  private String lower(int at) {
    return at < 0 || at >= tokens.size() ? "" : tokens.get(at).toLowerCase(Locale.ROOT);
  }
}
