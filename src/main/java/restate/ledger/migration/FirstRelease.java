package restate.ledger.migration;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import restate.model.LayoutName;

/** Brings what release 0.1.0 stored into today's shape, in memory. The files stay as they are. */
public final class FirstRelease {
  private FirstRelease() {}

  /** Its oldest ledgers leave the layout out. */
  public static void upgradeEntry(JsonNode entry) {
    if (entry instanceof ObjectNode fields
        && fields.path("type").asText().equals("bound")
        && !fields.has("layout")) {
      fields.put("layout", LayoutName.DEFAULT.toString());
    }
  }

  /** Its checkpoints keep the extensions' states among the other fields. */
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
