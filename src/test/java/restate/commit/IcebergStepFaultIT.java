package restate.commit;

import restate.testing.TestedTable;

/** The same faults on an Iceberg table, in a catalog on SQLite. */
class IcebergStepFaultIT extends StepFaultIT {
  @Override
  TestedTable chosen() {
    return TestedTable.ICEBERG;
  }
}
