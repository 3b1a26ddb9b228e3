package restate.expression;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;

/** Finds a function or an operator by name. An expression can call only those of these groups. */
final class Functions {
  /** Each group returns null for a name that is not its own. */
  private static final List<Function<Call, @Nullable Term<?>>> GROUPS =
      List.of(
          Logic::bind,
          NumberFunctions::bind,
          TextFunctions::bind,
          TimeFunctions::bind,
          PatternFunctions::bind,
          EncodingFunctions::bind,
          CollectionFunctions::bind);

  private static final Set<String> NOT_REPEATABLE =
      Set.of(
          ("current_date current_time current_timestamp localtime localtimestamp now curdate getdate"
                  + " sysdate current_timezone current_user user session_user logged_in_user rand"
                  + " randn random uuid shuffle monotonically_increasing_id")
              .split(" "));
  private static final Set<String> AGGREGATES =
      Set.of("count", "sum", "avg", "min", "max", "collect_list", "collect_set", "explode");

  private Functions() {}

  static Term<?> bind(String name, List<Term<?>> arguments) {
    refuseIfNotRepeatable(name);
    if (AGGREGATES.contains(name)) {
      throw new IllegalArgumentException(
          name + "() is not allowed: an expression sees one row, and gives one value");
    }
    Call call = new Call(name, arguments);
    try {
      for (Function<Call, @Nullable Term<?>> group : GROUPS) {
        Term<?> term = group.apply(call);
        if (term != null) {
          call.checkAllTaken();
          return term;
        }
      }
    } catch (IllegalArgumentException | ValueFault e) {
      String place = name.matches("\\w+") ? name + "()" : name.toUpperCase(Locale.ROOT);
      throw new IllegalArgumentException("in " + place + ", " + e.getMessage(), e);
    }
    throw new IllegalArgumentException(
        "there is no function "
            + Wording.quoted(name)
            + "; docs/reference/sql-functions.md lists the functions");
  }

  static void refuseIfNotRepeatable(String name) {
    if (NOT_REPEATABLE.contains(name)) {
      throw notRepeatable(name);
    }
  }

  static IllegalArgumentException notRepeatable(String what) {
    return new IllegalArgumentException(
        what
            + " depends on the clock, on chance or on the session, so a replay would give other"
            + " rows; for the time of the period, use process_time");
  }
}
