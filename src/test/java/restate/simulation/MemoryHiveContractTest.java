package restate.simulation;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import restate.model.TableName;
import restate.storage.Storage;
import restate.table.hive.client.Connector;

class MemoryHiveContractTest extends HiveContract {
  @TempDir Path folder;

  @Override
  Path newFolder() {
    return folder;
  }

  @Override
  Connector connector(Path pipelineFolder, Storage storage, TableName table) {
    return new SessionConnector(
        new MemoryHive(storage, table, "file:" + folder.resolve("warehouse"))::connect);
  }
}
