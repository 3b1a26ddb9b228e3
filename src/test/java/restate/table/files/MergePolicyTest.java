package restate.table.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.testing.TestLocations;

class MergePolicyTest {
  private static final long MB = 1 << 20;

  @Test
  void smallFilesAreMergedToTheTargetSizeAndLargeOnesAreLeft() {
    List<FileEntry> files =
        files(
            LongStream.concat(LongStream.generate(() -> 10 * MB).limit(30), LongStream.of(64 * MB))
                .boxed()
                .toList());

    assertThat(MergePolicy.groups(files, true))
        .extracting(MergePolicy::bytes)
        .containsExactly(130 * MB, 130 * MB, 40 * MB);
  }

  @Test
  void largerFileIsRewrittenForAStragglerOnlyOnRequest() {
    List<FileEntry> files = files(List.of(40 * MB, 1000L));

    assertThat(MergePolicy.groups(files, false)).isEmpty();
    assertThat(MergePolicy.groups(files, true)).containsExactly(files);
  }

  @Test
  void hourlyCompactionRewritesEachRowAFewTimesAndLeavesFewFiles() {
    List<Long> sizes = new ArrayList<>();
    long rewritten = 0;
    for (int hour = 0; hour < 1000; hour++) {
      sizes.add(MB);
      for (List<FileEntry> group : MergePolicy.groups(files(sizes), false)) {
        group.forEach(file -> sizes.remove((Long) file.size()));
        sizes.add(MergePolicy.bytes(group));
        rewritten += MergePolicy.bytes(group);
      }
      assertThat(sizes).filteredOn(size -> size < 64 * MB).hasSizeLessThan(6);
    }

    assertThat(rewritten).isLessThan(8 * 1000 * MB);
  }

  private static List<FileEntry> files(List<Long> sizes) {
    Location folder = TestLocations.of(Path.of("/table"));
    return IntStream.range(0, sizes.size())
        .mapToObj(at -> new FileEntry(folder.child("f" + (100 + at)), false, sizes.get(at), 0, 0))
        .toList();
  }
}
