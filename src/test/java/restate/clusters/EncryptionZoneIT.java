package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.crypto.key.KeyProviderFactory;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.Event;
import restate.testing.SharedHive;
import restate.testing.TestPipeline;

/** In an encryption zone each copy of a file has its own key, and so its own HDFS checksum. */
@Tag("clusters")
class EncryptionZoneIT {
  @Test
  void sameBytesAreKnownAgainAndStateOutsideTheZoneIsRefused() throws Exception {
    String keys = "jceks://file" + SharedHive.newFolder("keys-") + "/keys.jks";
    Configuration settings = new Configuration();
    KeyProvider provider = KeyProviderFactory.get(URI.create(keys), settings);
    provider.createKey("zone", new KeyProvider.Options(settings));
    provider.flush();
    try (Hdfs hdfs = new Hdfs(Map.of("hadoop.security.key.provider.path", keys))) {
      RemoteSite site =
          RemoteSite.in(hdfs.superuser, TestPipeline.create()).configure("source: {archive: move}");
      TestPipeline pipeline = site.pipeline();
      hdfs.superuser.mkdirs(site.path(""));
      ((DistributedFileSystem) hdfs.superuser).createEncryptionZone(site.path(""), "zone");
      List<Event> events = site.land(0, Event.of(0, 6, 1, 2));
      pipeline.ok("load");
      site.land(0, events);
      assertThat(pipeline.ok("load").each("periods", "outcome")).isEmpty();
      pipeline.expect(Map.of(0, events));

      assertThat(
              pipeline
                  .run("doctor", "--state", hdfs.superuser.getUri() + "/outside")
                  .exits(6)
                  .out())
          .contains("encryption zone");
      site.land(1, Event.of(1, 2, 1));
      pipeline
          .run(
              "load",
              "--table",
              pipeline.table() + "_outside",
              "--state",
              hdfs.superuser.getUri() + "/outside")
          .exits(2)
          .says("would be in the clear");
    }
  }
}
