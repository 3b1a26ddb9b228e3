package restate.table.hive.client;

import java.lang.reflect.Field;
import org.apache.hive.jdbc.HiveConnection;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.rpc.thrift.TCloseSessionReq;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.apache.hive.service.rpc.thrift.TStatus;
import org.apache.hive.service.rpc.thrift.TStatusCode;
import org.apache.thrift.TDeserializer;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;

/**
 * Ends another connection's session, which cancels its statement and stops it from sending more.
 * HiveServer2 does that for whoever has the session's handle. JDBC has no call for it, and KILL
 * QUERY needs an administrator and leaves the session open.
 */
record SessionHandles(HiveConnection connection) {

  /**
   * Returns this session's handle. Anyone who has it can act as this session, so it is a secret.
   */
  byte[] own() {
    try {
      return new TSerializer().serialize(field("sessHandle", TSessionHandle.class));
    } catch (TException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Ends a session, and returns whether it is now known to be gone from this instance. */
  boolean end(byte[] key) {
    try {
      TSessionHandle handle = new TSessionHandle();
      new TDeserializer().deserialize(handle, key);
      TStatus status =
          field("client", TCLIService.Iface.class)
              .CloseSession(new TCloseSessionReq(handle))
              .getStatus();
      return status.getStatusCode() == TStatusCode.SUCCESS_STATUS
          || String.valueOf(status.getErrorMessage())
              .matches("(?s).*(Session does not exist|Invalid SessionHandle).*");
    } catch (TException e) {
      return false;
    }
  }

  private <T> T field(String name, Class<T> type) {
    try {
      Field field = HiveConnection.class.getDeclaredField(name);
      field.setAccessible(true);
      return type.cast(field.get(connection));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The Hive driver has changed", e);
    }
  }
}
