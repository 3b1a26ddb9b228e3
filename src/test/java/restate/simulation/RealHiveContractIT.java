package restate.simulation;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import restate.config.HiveSettings;
import restate.config.JdbcUrl;
import restate.model.TableName;
import restate.storage.Login;
import restate.storage.Storage;
import restate.table.hive.client.Connector;
import restate.table.hive.client.JdbcConnector;
import restate.testing.SharedHive;

class RealHiveContractIT extends HiveContract {
  @Override
  Path newFolder() {
    return SharedHive.newFolder("contract-");
  }

  @Override
  Connector connector(Path folder, Storage storage, TableName table) {
    HiveSettings settings =
        new HiveSettings(
            Optional.of(new JdbcUrl(SharedHive.url())),
            folder,
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Duration.ofMinutes(5),
            Map.of());
    return new JdbcConnector(settings, new Login(settings), Optional.empty());
  }
}
