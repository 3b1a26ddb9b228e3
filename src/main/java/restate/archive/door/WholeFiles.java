package restate.archive.door;

import java.util.List;
import restate.archive.Archive;
import restate.archive.ErasedFileName;
import restate.archive.PeriodRequest;
import restate.archive.landing.LandingFile;
import restate.error.Refusal;
import restate.error.Wording;
import restate.model.PeriodId;
import restate.storage.Location;

/** Keeps a mirror's subset of a file from being read as if it were the whole file. */
public record WholeFiles(PeriodFiles files) {

  /**
   * Returns the request with a whole file in place of each subset that lacks records which it would
   * keep. Throws a {@link Refusal} unless landing has that file.
   */
  public PeriodRequest restore(PeriodRequest request) {
    return request.withInputs(
        request.inputs().stream()
            .map(input -> input.copy().dropped() == 0 ? input : whole(request.period(), input))
            .toList());
  }

  private PeriodRequest.Input whole(PeriodId period, PeriodRequest.Input input) {
    Archive.ArchivedFile copy = input.copy();
    // A correction with the same bytes may have taken the subset's place.
    Location now =
        copy.location().exists() ? copy.location() : files.archive().find(period, copy.sha256());
    if (ErasedFileName.hasRecordsFor(now, input.readSpec())) {
      return input.readFrom(
          new Archive.ArchivedFile(copy.sha256(), copy.size(), now, copy.origin()));
    }
    return files
        .landing()
        .get()
        .flatMap(folder -> folder.child(input.name()).stat())
        .map(listed -> LandingFile.given(input.name(), listed))
        .filter(found -> found.matches(copy.sha256()))
        .map(found -> files.take(period, List.of(found)).get(found))
        .map(input::readFrom)
        .orElseThrow(
            () ->
                new Refusal(
                    "The archive has "
                        + Wording.printable(input.name())
                        + " without "
                        + Wording.count(copy.dropped(), "record")
                        + " that the mirror's source.drop left out.\nPut those rules back, or put the whole file in landing, or: restate reprocess --process-time "
                        + period
                        + " --from DIR"));
  }
}
