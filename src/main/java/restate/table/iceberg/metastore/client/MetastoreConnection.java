package restate.table.iceberg.metastore.client;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.reflect.Reflection;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.iceberg.ClientPool;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.hive.HiveClientPool;
import org.apache.iceberg.hive.RuntimeMetaException;
import org.apache.thrift.TException;
import org.apache.thrift.transport.TTransportException;
import org.jspecify.annotations.Nullable;
import restate.error.Failure;

/**
 * One connection to the metastore, which is made on first use and again after it breaks. An outage
 * and a refusal are thrown as they would be by a REST catalog.
 */
final class MetastoreConnection implements ClientPool<IMetaStoreClient, TException>, AutoCloseable {
  /** The calls that make a commit. */
  private static final Set<String> COMMITS = Set.of("createTable", CommitLocks.ALTER_TABLE);

  /** The metastore has one class of exception for nearly everything, so only the words tell. */
  private static final Pattern REFUSAL =
      Pattern.compile(
          "AccessControlException|AuthorizationException|Permission denied|AccessDenied");

  private static final Pattern FAILED_LOGIN =
      Pattern.compile("GSS initiate failed|Peer indicated failure.*|Kerberos principal.*");

  private final Configuration settings;
  private final Runnable login;
  private final IMetaStoreClient client;
  private @Nullable HiveClientPool open;

  MetastoreConnection(Configuration settings, Runnable login) {
    this.settings = settings;
    this.login = login;
    this.client =
        CommitLocks.around(
            Reflection.newProxy(
                IMetaStoreClient.class, (proxy, method, arguments) -> call(method, arguments)));
  }

  IMetaStoreClient client() {
    return client;
  }

  @Override
  public <R> R run(Action<R, IMetaStoreClient, TException> action) throws TException {
    return action.run(client);
  }

  @Override
  public <R> R run(Action<R, IMetaStoreClient, TException> action, boolean retry)
      throws TException {
    return run(action);
  }

  @Override
  public synchronized void close() {
    if (open != null) {
      open.close();
      open = null;
    }
  }

  private synchronized @Nullable Object call(Method method, Object[] arguments) throws TException {

    try {
      return send(method, arguments);
    } catch (TTransportException e) {
      close();

      throw new ServiceUnavailableException(e, "%s", Failure.reason(e));
    } catch (TException e) {
      String reason = firstLine(Strings.nullToEmpty(e.getMessage()));
      if (!REFUSAL.matcher(reason).find()) {
        throw e;
      }
      ForbiddenException refusal = new ForbiddenException("%s", reason);
      // Of any other exception, Iceberg would say that the outcome is unknown.
      throw COMMITS.contains(method.getName()) ? new CommitFailedException(refusal) : refusal;
    } catch (RuntimeMetaException e) {
      close();
      throw notConnected(e);
    }
  }

  private @Nullable Object send(Method method, Object[] arguments) throws TException {
    login.run();
    Thread thread = Thread.currentThread();
    ClassLoader outer = thread.getContextClassLoader();
    thread.setContextClassLoader(getClass().getClassLoader());
    try {
      if (open == null) {
        open = new HiveClientPool(1, settings);
      }
      return open.run(real -> invoke(real, method, arguments));
    } catch (InterruptedException e) {
      throw Failure.interrupted(e);
    } finally {
      thread.setContextClassLoader(outer);
    }
  }

  static @Nullable Object invoke(IMetaStoreClient target, Method method, Object[] arguments)
      throws TException {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      Throwable cause = e.getTargetException();
      Throwables.throwIfInstanceOf(cause, TException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IllegalStateException(e);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Hive's client gives the cause as a stack trace within its message. */
  private static RuntimeException notConnected(RuntimeMetaException e) {
    String trace = Strings.nullToEmpty(Throwables.getRootCause(e).getMessage());
    Matcher login = FAILED_LOGIN.matcher(trace);
    if (login.find()) {
      return new NotAuthorizedException("the Kerberos login failed (%s)", login.group());
    }
    return new ServiceUnavailableException(
        "%s", firstLine(trace).replaceFirst(".*Exception: ", ""));
  }

  private static String firstLine(String text) {
    return text.lines().findFirst().orElse("");
  }
}
