package restate.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import restate.model.LayoutName;

/** Upgrades JSON stored by release 0.1.0 to the current format, in memory. No file is changed. */
public final class FirstRelease {
  private FirstRelease() {}

  /** Adds the default layout to a binding, which lacks one in the oldest ledgers. */
  public static void upgradeEntry(JsonNode entry) {
    if (entry instanceof ObjectNode fields
        && fields.path("type").asText().equals("bound")
        && !fields.has("layout")) {
      fields.put("layout", LayoutName.DEFAULT.toString());
    }
  }
}
