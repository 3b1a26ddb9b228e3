package restate.read.unique;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import restate.storage.HashBuckets;

class KeyTableTest {
  @Test
  void keysWithTheSameHashAreStillToldApart() {
    KeyTable table = new KeyTable(hash -> 7);
    KeyTable earlier = new KeyTable();
    for (int number = 0; number < 200; number++) {
      byte[] key = ("key-" + number).getBytes(UTF_8);
      assertThat(table.add(key, 0, key.length, number)).isTrue();
      assertThat(table.add(key, 0, key.length, -1)).isFalse();
    }
    Stream.of("key-5", "key-", "key-200", "key-199")
        .map(key -> key.getBytes(UTF_8))
        .forEach(key -> earlier.add(key, 0, key.length, 0));

    table.markRepeated(earlier.section());

    List<Long> repeated = new ArrayList<>();
    table.forEachRepeated((bytes, offset, length, row) -> repeated.add(row));
    assertThat(repeated).containsExactly(5L, 199L);
  }

  @Test
  void bucketsGiveBackWhatSpilledInOrder() {
    Random random = new Random(1);
    List<byte[]> added = new ArrayList<>();
    BitSet seen = new BitSet();
    try (HashBuckets buckets = new HashBuckets()) {
      for (int number = 0; number < 30_000; number++) {
        byte[] key = new byte[number % 5_000 == 0 ? 100_000 : random.nextInt(3) * 700];
        random.nextBytes(key);
        added.add(key);
        buckets.add(key, key.length, number);
      }
      for (int bucket = 0; bucket < HashBuckets.COUNT; bucket++) {
        long[] last = {-1};
        buckets.forEach(
            bucket,
            (bytes, offset, length, number) -> {
              assertThat(Arrays.copyOfRange(bytes, offset, offset + length))
                  .isEqualTo(added.get((int) number));
              assertThat(number).isGreaterThan(last[0]);
              last[0] = number;
              seen.set((int) number);
            });
      }
      assertThat(buckets.hasSpilled()).isTrue();
    }
    assertThat(seen.cardinality()).isEqualTo(added.size());
  }
}
