package restate.extension.export;

import com.google.common.collect.ImmutableList;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import restate.testing.ChildProcess;
import restate.testing.Database;
import restate.testing.Programs;
import restate.testing.SharedHive;
import restate.testing.TestFiles;

/** A real MySQL from conda-forge, in the lax mode in which it cuts values without an error. */
final class MySql extends Database {
  private final ChildProcess server;

  MySql() {
    Path folder = SharedHive.newFolder("mysql-");
    Path setup =
        TestFiles.write(
            folder.resolve("setup.sql"),
            "CREATE DATABASE metrics;\nCREATE USER etl IDENTIFIED BY '"
                + PASSWORD
                + "';\nGRANT ALL ON metrics.* TO etl;\n");
    List<String> mysqld =
        List.of(
            Programs.install("mysql-server").resolve("bin/mysqld").toString(),
            "--no-defaults",
            "--user=" + System.getProperty("user.name"),
            "--datadir=" + folder.resolve("data"));
    new ChildProcess(
            folder,
            Map.of(),
            ImmutableList.<String>builder().addAll(mysqld).add("--initialize-insecure").build())
        .end()
        .exits(0);
    server =
        new ChildProcess(
            folder,
            Map.of(),
            ImmutableList.<String>builder()
                .addAll(mysqld)
                .add(
                    "--bind-address=127.0.0.1",
                    "--port=" + port,
                    "--mysqlx=OFF",
                    "--socket=mysql.sock",
                    "--sql-mode=",
                    "--default-time-zone=-03:30",
                    "--init-file=" + setup)
                .build());
    server.await("MySQL answers", this::answers);
  }

  @Override
  public String url() {
    return "jdbc:mariadb://127.0.0.1:" + port + "/metrics?allowPublicKeyRetrieval=true";
  }

  @Override
  public void close() {
    server.close();
  }
}
