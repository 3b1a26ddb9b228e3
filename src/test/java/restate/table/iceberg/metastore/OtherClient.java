package restate.table.iceberg.metastore;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksResponseElement;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.apache.thrift.TBase;
import org.apache.thrift.TServiceClient;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import restate.testing.TestFiles;

/** Calls a metastore as Hive or Spark would, about tables of the default database. */
final class OtherClient extends TServiceClient implements AutoCloseable {
  OtherClient(String uri) {
    super(
        new TBinaryProtocol(
            TestFiles.unchecked(
                () -> {
                  TSocket socket = new TSocket("127.0.0.1", URI.create(uri).getPort());
                  socket.open();
                  return socket;
                })));
  }

  void createTable(String name) {
    StorageDescriptor storage = new StorageDescriptor();
    storage.setCols(List.of(new FieldSchema("n", "int", "")));
    storage.setSerdeInfo(new SerDeInfo());
    Table table = new Table();
    table.setDbName("default");
    table.setTableName(name);
    table.setTableType("EXTERNAL_TABLE");
    table.setParameters(Map.of("EXTERNAL", "TRUE"));
    table.setSd(storage);
    assertThat(
            call(
                "create_table",
                new ThriftHiveMetastore.create_table_args(table),
                new ThriftHiveMetastore.create_table_result()))
        .isEqualTo(new ThriftHiveMetastore.create_table_result());
  }

  long lock(String table) {
    LockComponent part = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, "default");
    part.setTablename(table);
    LockRequest request = new LockRequest(List.of(part), "spark", "elsewhere");
    return call(
            "lock",
            new ThriftHiveMetastore.lock_args(request),
            new ThriftHiveMetastore.lock_result())
        .getSuccess()
        .getLockid();
  }

  void unlock(long id) {
    call(
        "unlock",
        new ThriftHiveMetastore.unlock_args(new UnlockRequest(id)),
        new ThriftHiveMetastore.unlock_result());
  }

  List<Long> locksOn(String table) {
    ShowLocksRequest request = new ShowLocksRequest();
    request.setDbname("default");
    request.setTablename(table);
    return call(
            "show_locks",
            new ThriftHiveMetastore.show_locks_args(request),
            new ThriftHiveMetastore.show_locks_result())
        .getSuccess()
        .getLocks()
        .stream()
        .map(ShowLocksResponseElement::getLockid)
        .toList();
  }

  @Override
  public void close() {
    getInputProtocol().getTransport().close();
  }

  @CanIgnoreReturnValue
  private <R extends TBase<?, ?>> R call(String method, TBase<?, ?> arguments, R result) {
    return TestFiles.unchecked(
        () -> {
          sendBase(method, arguments);
          receiveBase(result, method);
          return result;
        });
  }
}
