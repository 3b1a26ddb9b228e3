package restate.table.iceberg.engines;

import java.util.Locale;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.config.CatalogSettings;
import restate.config.SecretProperties;
import restate.error.Wording;

/** A catalog's properties as they may be shown, with a variable in the place of each secret. */
record RedactedCatalog(CatalogSettings settings, SortedMap<String, Value> properties) {
  /** Any other text in the place of a variable's name may be the secret, put there by mistake. */
  private static final Pattern VARIABLE = Pattern.compile("[A-Z][A-Z0-9_]*");

  /** Where a property's value is. */
  enum Source {
    TEXT,
    VARIABLE,
    /** A variable that the configuration does not name, so that the user has yet to set it. */
    NEW_VARIABLE
  }

  /** A property's value, or the name of the variable that has it. */
  record Value(String text, Source source) {
    static Value of(String text) {
      return new Value(text, Source.TEXT);
    }

    /** Spells the value in a language, with one function for text and one for a variable. */
    String spell(UnaryOperator<String> literal, UnaryOperator<String> variable) {
      return (source == Source.TEXT ? literal : variable).apply(text);
    }
  }

  static RedactedCatalog of(CatalogSettings settings) {
    SortedMap<String, Value> shown = new TreeMap<>();
    settings
        .plain()
        .forEach(
            (key, text) ->
                shown.put(
                    key, SecretProperties.isSecret(key, text) ? standIn(key) : Value.of(text)));
    settings
        .secrets()
        .forEach(
            (key, variable) ->
                shown.put(
                    key,
                    VARIABLE.matcher(variable.name()).matches()
                        ? new Value(variable.name(), Source.VARIABLE)
                        : standIn(key)));
    return new RedactedCatalog(settings, shown);
  }

  Optional<Value> property(String key) {
    return Optional.ofNullable(properties.get(key));
  }

  /** Returns a comment line for each variable that the user has yet to set. */
  Stream<String> comments() {
    return properties.entrySet().stream()
        .filter(property -> property.getValue().source() == Source.NEW_VARIABLE)
        .map(
            property ->
                "# Set the variable "
                    + property.getValue().text()
                    + " to the catalog's "
                    + Wording.printable(property.getKey())
                    + ".");
  }

  private static Value standIn(String key) {
    return new Value(
        "CATALOG_" + key.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_"),
        Source.NEW_VARIABLE);
  }
}
