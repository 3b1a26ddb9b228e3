package restate.datafile.parquet;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Row;

/** Seeded rows of every type that a Parquet table can have. */
final class RandomRows {
  static final List<Column> COLUMNS =
      ColumnType.parse(
              "struct<flag:boolean,tiny:tinyint,small:smallint,whole:int,big:bigint,single:float,"
                  + "wide:double,cents:decimal(2,1),price:decimal(18,4),huge:decimal(38,10),"
                  + "words:string,short:varchar(5),code:char(5),raw:binary,on_day:date,"
                  + "at_time:timestamp,list:array<int>,grid:array<array<string>>,"
                  + "tags:map<string,array<decimal(9,2)>>,"
                  + "visits:array<struct<seen:timestamp,by_day:map<date,double>>>,"
                  + "place:struct<lat:float,inner_part:struct<ok:boolean,note:string>>>")
          .parts();

  private static final List<String> LETTERS = List.of("a", "b", "\0", "é", "€", "😀", "\uffff");
  private static final List<Double> ODD =
      List.of(0.0, -0.0, Double.POSITIVE_INFINITY, Double.NaN, Double.MIN_VALUE);

  private final Random random;
  private final int percentNull;
  private final int distinct;
  private final boolean hasOldTimes;

  RandomRows(long seed) {
    this.random = new Random(seed);
    this.percentNull = List.of(0, 10, 50, 100, 1).get((int) (seed % 5));
    this.distinct = List.of(Integer.MAX_VALUE, 3, 300, 1).get((int) (seed % 4));
    this.hasOldTimes = seed % 3 == 0;
  }

  List<Row> rows(int count) {
    return IntStream.range(0, count).mapToObj(row -> new Row(0, Instant.EPOCH, values())).toList();
  }

  /** Returns the value in a form that has {@code equals}, and that keeps the order of a map. */
  static @Nullable Object comparable(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return Arrays.asList(comparable(map.keySet()), comparable(map.values()));
    } else if (value instanceof Collection<?> parts) {
      return parts.stream().map(RandomRows::comparable).toList();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }

  private @Nullable Object[] values() {
    return COLUMNS.stream().map(column -> value(column.type())).toArray();
  }

  private @Nullable Object value(ColumnType type) {
    return random.nextInt(100) < percentNull ? null : present(type);
  }

  private Object present(ColumnType type) {
    SplittableRandom choice = new SplittableRandom(random.nextInt(distinct));
    return switch (type.kind()) {
      case BOOLEAN -> choice.nextBoolean();
      case TINYINT -> (long) (byte) choice.nextInt();
      case SMALLINT -> (long) (short) choice.nextInt();
      case INT -> (long) choice.nextInt();
      case BIGINT -> choice.nextLong();
      case FLOAT -> (float) floating(choice);
      case DOUBLE -> floating(choice);
      case DECIMAL -> decimal(choice, type);
      case STRING, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          text(choice, choice.nextInt(50) == 0 ? 400 : 12);
      case VARCHAR, CHAR -> text(choice, type.size());
      case BINARY -> BigInteger.valueOf(choice.nextLong()).pow(choice.nextInt(3)).toByteArray();
      case DATE -> date(choice);
      case TIMESTAMP ->
          date(choice)
              .atStartOfDay(ZoneOffset.UTC)
              .toInstant()
              .plus(choice.nextLong(86_400_000_000L), ChronoUnit.MICROS);
      case ARRAY ->
          IntStream.range(0, random.nextInt(4)).mapToObj(at -> value(type.part(0))).toList();
      case MAP -> map(type);
      case STRUCT -> struct(type);
    };
  }

  private static double floating(SplittableRandom choice) {
    return choice.nextInt(200) == 0
        ? ODD.get(choice.nextInt(ODD.size()))
        : choice.nextGaussian() * 1e9;
  }

  private static BigDecimal decimal(SplittableRandom choice, ColumnType type) {
    BigInteger limit = BigInteger.TEN.pow(choice.nextInt(type.size()) + 1);
    BigInteger digits =
        BigInteger.valueOf(choice.nextBoolean() ? -1 : choice.nextLong()).pow(3).mod(limit);
    return new BigDecimal(choice.nextBoolean() ? digits : digits.negate(), type.scale());
  }

  private static String text(SplittableRandom choice, int most) {
    return choice
        .ints(choice.nextInt(most + 1), 0, LETTERS.size())
        .mapToObj(LETTERS::get)
        .collect(joining());
  }

  /** Leaves out 1582 and the leap days, on which the Julian calendar of an INT96 differs. */
  private LocalDate date(SplittableRandom choice) {
    int year = hasOldTimes ? choice.nextInt(1, 10_000) : choice.nextInt(1700, 2200);
    return LocalDate.of(year == 1582 ? 1 : year, choice.nextInt(1, 13), choice.nextInt(1, 29));
  }

  private Map<Object, @Nullable Object> map(ColumnType type) {
    Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int left = random.nextInt(3); left > 0; left--) {
      entries.put(present(type.part(0)), value(type.part(1)));
    }
    return entries;
  }

  private Map<String, @Nullable Object> struct(ColumnType type) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    type.parts().forEach(field -> fields.put(field.name(), value(field.type())));
    return fields;
  }
}
