package restate.model;

import java.util.Set;

/**
 * The versions of periods that may have had clear values of masked or ignored fields.
 *
 * @param periods those whose rows may have had them
 * @param columns the columns of those rows that may have had them
 * @param rules the rules that they break, as those apply to the table's rows
 * @param periodsOfRejects those whose rejects may have had them
 */
public record FormerVersions(
    Set<PeriodId> periods,
    Set<String> columns,
    PrivacyRules rules,
    Set<PeriodId> periodsOfRejects) {}
