package restate.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import com.google.common.base.Suppliers;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.Secrets;

/** Sends log lines to standard error with secrets masked. Libraries log only in verbose mode. */
public final class Logging {
  /** At debug level, these loggers print whole requests, including passwords and tokens. */
  private static final List<String> NEVER_VERBOSE =
      List.of("org.apache.http", "org.apache.thrift", "org.apache.hive.jdbc.Utils");

  /** While this key is set, a warning that has been given within the hour is not repeated. */
  static final String ONCE_KEY = "once";

  private Logging() {}

  public static void start(Consumer<String> lines, boolean stamped, boolean verbose) {

    LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
    context.reset();
    AppenderBase<ILoggingEvent> appender =
        new AppenderBase<>() {
          private final Supplier<Set<String>> warnings = Suppliers.memoize(Logging::forAnHour);

          @Override
          protected void append(ILoggingEvent event) {
            if (event.getLevel() != Level.WARN
                || !event.getMDCPropertyMap().containsKey(ONCE_KEY)
                || warnings.get().add(format(event, false, false))) {
              lines.accept(Secrets.redact(format(event, stamped, verbose)));
            }
          }
        };
    appender.setContext(context);
    appender.start();
    context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
    context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(verbose ? Level.INFO : Level.OFF);
    context.getLogger("restate").setLevel(verbose ? Level.DEBUG : Level.INFO);
    NEVER_VERBOSE.forEach(name -> context.getLogger(name).setLevel(Level.OFF));
  }

  private static Set<String> forAnHour() {
    return Collections.newSetFromMap(
        CacheBuilder.newBuilder()
            .expireAfterWrite(Duration.ofHours(1))
            .<String, Boolean>build()
            .asMap());
  }

  private static String format(ILoggingEvent event, boolean stamped, boolean verbose) {
    StringBuilder line = new StringBuilder();
    if (stamped || verbose) {
      line.append(event.getInstant().truncatedTo(ChronoUnit.SECONDS)).append(' ');
    }
    if (verbose) {
      line.append(event.getLevel()).append(' ').append(event.getLoggerName()).append(": ");
    } else if (event.getLevel().isGreaterOrEqual(Level.WARN)) {
      line.append("Warning: ");
    }
    Optional.ofNullable(event.getMDCPropertyMap().get(Fleet.LOG_KEY))
        .ifPresent(file -> line.append(file).append(": "));
    String message = event.getFormattedMessage();
    boolean own = event.getLoggerName().startsWith("restate");
    line.append(own ? message : Secrets.redactQuotation(message));
    if (verbose && event.getThrowableProxy() != null) {
      line.append('\n')
          .append(Secrets.redactQuotation(ThrowableProxyUtil.asString(event.getThrowableProxy())));
    }
    return line.toString();
  }
}
