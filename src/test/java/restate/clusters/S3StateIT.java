package restate.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.archive.landing.FileNames;
import restate.archive.landing.FolderListing;
import restate.storage.FileEntry;
import restate.storage.FileWrites;
import restate.storage.Location;
import restate.testing.Event;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

/** Landing and state on MinIO. This is the part of the S3 suite that is quick. */
@Tag("quick-s3")
class S3StateIT {
  private static Minio minio;

  private final TestPipeline pipeline = TestPipeline.create();
  private final RemoteSite site = minio.site(pipeline).configure("staging: staging");

  @BeforeAll
  static void start() {
    assumeTrue(Minio.isAvailable(), "minio or micromamba is on the PATH");
    minio = new Minio();
  }

  @AfterAll
  static void stop() throws IOException {
    if (minio != null) {
      minio.close();
    }
  }

  @Test
  void putsWhoseRepliesAreLostAreRecognizedAndAnIdleLoadIsCheap() {
    List<Event> events = site.land(0, Event.of(0, 9, 1, 2));
    minio.relay.loseRepliesTo(
        "lock/000000000001.json", "/000000001.json", "/000000003.json", "/000000004.json");
    pipeline.ok("load");
    assertThat(minio.relay.repliesNotYetLost()).isEmpty();
    pipeline.expect(Map.of(0, events));

    List<String> idle =
        minio.relay.requestsDuring(
            () -> assertThat(pipeline.ok("load").each("periods", "outcome")).isEmpty());

    assertThat(idle).hasSizeBetween(1, S3IT.IDLE_REQUESTS);
  }

  @Test
  void storeThatIgnoresConditionsIsRefused() {
    site.land(0, Event.of(0, 3, 1));
    minio.relay.hideConflicts(true);
    try {
      pipeline.run("load").exits(2).says("lets a conditional put overwrite", "If-None-Match");
      assertThat(pipeline.run("doctor").exits(6).out()).contains("created twice");
    } finally {
      minio.relay.hideConflicts(false);
    }
    assertThat(site.files("state/ledger")).isEmpty();
  }

  @Test
  void renameOntoAnObjectAnswersFalseAndAnOverwriteWithinTheSecondShows() {
    Location folder = new Location(minio.bucket, site.path("files"));
    Stream.of("a", "b").forEach(name -> folder.child(name).create(new byte[] {1}));
    assertThat(folder.child("a").renameUnlessTaken(folder.child("b"))).isFalse();
    FileEntry listed = folder.list().get(0);
    assertThat(listed.isUnchanged()).isTrue();
    FileWrites.replace(listed.location(), new byte[] {2});
    assertThat(listed.isUnchanged()).isFalse();
  }

  @Test
  void keysAreListedAsFoldersAre() {
    Location folder = new Location(minio.bucket, site.path("tree"));
    List<String> wanted = List.of("a/b/1", "a/b/2", "a/c/d/3", "a.txt", "sink/in");
    Stream.concat(wanted.stream(), Stream.of("a/_tmp/x/4", "a/5.tmp", "sink/out"))
        .forEach(name -> folder.child(name).create(new byte[] {1}));
    folder
        .child("sink/_spark_metadata/0")
        .create("v1\n{\"path\": \"s3a://any/sink/in\"}".getBytes(UTF_8));

    FileNames names = new FileNames(TestSettings.read(pipeline.path("")).table().source());
    Map<String, FileEntry> files = FolderListing.of(folder, "up/", names).files();

    assertThat(files.keySet())
        .containsExactlyElementsOf(Lists.transform(wanted, name -> "up/" + name));
    assertThat(files.values())
        .map(FileEntry::location)
        .containsExactlyElementsOf(Lists.transform(wanted, folder::child));
  }
}
