package restate.rows;

import java.util.Comparator;
import java.util.List;
import restate.format.InputFile;
import restate.model.ReadSpec;
import restate.rows.compute.ComputeSteps;
import restate.rows.drop.DropStep;
import restate.rows.map.MapStep;
import restate.rows.mask.MaskStep;
import restate.rows.step.RowStep;

/** The steps for one file, in the order in which they run. */
record RowSteps(ReadSpec readSpec, List<RowStep> all) {
  /** Every kind of step. Each sees what those before it have made of a record. */
  static final List<RowStep.Factory> KINDS =
      List.of(DropStep::stepsFor, MapStep::stepsFor, MaskStep::stepsFor, ComputeSteps::stepsFor);

  static RowSteps of(List<RowStep.Factory> kinds, ReadSpec readSpec, InputFile file) {
    return new RowSteps(
        readSpec,
        kinds.stream()
            .flatMap(kind -> kind.stepsFor(readSpec, file).stream())
            .sorted(Comparator.comparing(RowStep::readsTypedValues))
            .toList());
  }

  /** Returns true if each column simply takes the field of its name or its position. */
  boolean changeNothing() {
    return all.isEmpty() && !readSpec.mapsFields();
  }

  List<RowStep> onFields() {
    return all.stream().filter(step -> !step.readsTypedValues()).toList();
  }

  List<RowStep> onTypedValues() {
    return all.stream().filter(RowStep::readsTypedValues).toList();
  }
}
