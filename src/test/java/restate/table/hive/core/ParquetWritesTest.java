package restate.table.hive.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.reflect.Reflection;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.table.hive.client.HiveSession;

/** What becomes of a write to a Parquet table when the server lacks or refuses a setting. */
class ParquetWritesTest {
  private static final String INT64 = "hive.parquet.write.int64.timestamp";
  private static final String UNIT = "hive.parquet.timestamp.time.unit";
  private static final String EXTENSION = "hive.output.file.extension";

  private final Map<String, String> settings =
      new HashMap<>(Map.of(INT64, "false", UNIT, "millis"));
  private final Set<String> refused = new HashSet<>();
  private final List<Map<String, String>> seenByInserts = new ArrayList<>();
  private final ParquetWrites writes =
      new ParquetWrites(Reflection.newProxy(HiveSession.class, this::answer));

  @Test
  void settingsLastForOneStatementEvenIfItFails() {
    writes.execute("INSERT", true);
    assertThatThrownBy(() -> writes.execute("FAIL", true)).hasMessage("FAIL");

    assertThat(seenByInserts)
        .singleElement(InstanceOfAssertFactories.MAP)
        .containsAllEntriesOf(Map.of(INT64, "true", UNIT, "micros", EXTENSION, ".parquet"));
    assertThat(settings)
        .containsAllEntriesOf(Map.of(INT64, "false", UNIT, "millis", EXTENSION, ""));
  }

  @Test
  void serverThatRefusesInt64WritesInt96() {
    refused.addAll(List.of(INT64, EXTENSION));

    writes.execute("INSERT", true);

    assertThat(seenByInserts)
        .singleElement(InstanceOfAssertFactories.MAP)
        .containsEntry(INT64, "false");
    assertThat(writes.knowsMicroseconds()).isTrue();
    assertThat(writes.mayWriteMicroseconds()).isFalse();
  }

  @Test
  void serverThatRefusesMicrosecondsWritesInt96() {
    refused.add(UNIT);

    writes.execute("INSERT", true);

    assertThat(seenByInserts)
        .singleElement(InstanceOfAssertFactories.MAP)
        .containsEntry(INT64, "false");
  }

  @Test
  void serverThatWouldDropDigitsWritesNothing() {
    settings.put(INT64, "true");
    refused.add(INT64);

    assertThatThrownBy(() -> writes.execute("INSERT", false)).hasMessageContaining(INT64);

    assertThat(seenByInserts).isEmpty();
  }

  /** Plays a server that has only settings. */
  private Object answer(Object session, Method method, Object[] arguments) throws Throwable {
    if (method.isDefault()) {
      return InvocationHandler.invokeDefault(session, method, arguments);
    }
    String sql = (String) arguments[0];
    List<String> setting = Splitter.on('=').splitToList(sql.replaceFirst("^SET ", ""));
    String key = setting.get(0);
    if (method.getName().equals("rows")) {
      return List.of(
          List.of(key + (settings.containsKey(key) ? "=" + settings.get(key) : " is undefined")));
    } else if (sql.equals("FAIL") || refused.contains(key)) {
      throw new Failure(ErrorCode.HIVE_FAILED, sql, new SQLException(sql));
    } else if (sql.equals("INSERT")) {
      seenByInserts.add(Map.copyOf(settings));
    } else {
      settings.put(key, setting.get(1));
    }
    return 0L;
  }
}
