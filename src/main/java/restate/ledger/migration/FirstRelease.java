package restate.ledger.migration;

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

  /** Moves the extensions' states, which were among the other fields, to {@code extensions}. */
  public static void upgradeCheckpoint(JsonNode head) {
    if (head instanceof ObjectNode fields && !fields.has("extensions")) {
      ObjectNode extensions = fields.putObject("extensions");
      JsonNode upkeep = head.path("upkeep");
      if (!upkeep.path("rollups").isEmpty()) {
        extensions.putObject("rollup").set("by_name", upkeep.get("rollups"));
      }
      if (upkeep.hasNonNull("delta")) {
        extensions.set("delta", upkeep.get("delta"));
      }
      if (head.hasNonNull("intake")) {
        extensions.set("kafka", head.get("intake"));
      }
    }
  }
}
