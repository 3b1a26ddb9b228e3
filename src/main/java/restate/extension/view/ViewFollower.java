package restate.extension.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.Follower;
import restate.extension.RunContext;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.storage.Checksum;
import restate.storage.FileWrites;
import restate.storage.Location;
import restate.table.EventTable;
import restate.table.StoredTable;

/**
 * Creates the view, and replaces it when the table's columns change. A file in the state folder has
 * the name of the view that exists, so that an idle run need not connect.
 */
record ViewFollower(TableName name) implements Follower {
  private static final String OWNER = "restate.view-of";
  private static final String DEFINITION = "restate.definition";

  @Override
  public void beforeLoad(RunContext context) {
    context.table().requireSqlEngine("The view");
  }

  @Override
  public void follow(RunContext context) {
    Run run = context.run();
    Location note = run.folders().state().child("view");
    byte[] written = name.toString().getBytes(UTF_8);
    boolean noted = note.exists() && Arrays.equals(note.read(), written);
    if (!run.report().canGoOn()
        || run.ledger().binding().isEmpty()
        || (noted && run.report().summary().periods().isEmpty())) {
      return;
    }
    EventTable table = context.table();
    String owner = run.settings().name().toString();
    String query = new ViewQuery(table.shape()).sql(run.settings().name());
    String definition = Checksum.of(query);
    Optional<? extends StoredTable> found = table.definition().describe(name);
    if (found.isPresent() && !found.get().property(OWNER).equals(Optional.of(owner))) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Hive has a "
              + name
              + " that restate did not make for this table. Give view another name, or drop that one.");
    }
    if (!found.flatMap(view -> view.property(DEFINITION)).equals(Optional.of(definition))) {
      Template create =
          Template.named("view/create")
              .with("view", Quoting.name(name))
              .with("properties", Quoting.properties(Map.of(OWNER, owner, DEFINITION, definition)))
              .with("query", query);
      table.requireSqlEngine("The view").execute(create.render());
    }
    if (!noted) {
      run.unlessDryRun(() -> FileWrites.replace(note, written));
    }
  }
}
