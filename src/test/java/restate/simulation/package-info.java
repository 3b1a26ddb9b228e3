/**
 * Runs restate's real commands, kernel, lease lock and ledger over an in-memory Hive or Iceberg
 * catalog, file system and clock.
 *
 * <p>At any call to storage or Hive, a process may be killed, or frozen for long enough to lose its
 * lease. A call may fail, before or after it has done its work. A statement may also fail halfway,
 * or land minutes after its client has gone. A third of the stores move a file into a partition by
 * a copy and a delete, as S3 does.
 *
 * <ul>
 *   <li>{@code SimulationIT}: Random schedules of three rounds. In each, two or three processes
 *       race to load, reprocess, roll back, compact, erase and expire, while files land and are
 *       corrected. Between rounds, an old backup of the state folder may be restored. Every tenth
 *       schedule is a backfill that lets a load in.
 *   <li>{@code SwapSimulationIT}: A fault at each step of a straggler, a correction, a compaction,
 *       a rollback, an erasure and an expiry that changes the table. The files may be merged,
 *       written by Hive, or outside their usual folders. A successor takes over, and may meet a
 *       fault too. A frozen run wakes during its work, or after a second successor's. A table's
 *       first load also fails at each of its changes.
 *   <li>{@code LostLeaseSimulationIT}: A load that freezes while another run takes its place.
 *   <li>{@code ErasureSimulationIT}: An erasure that is killed, freezes or fails.
 *   <li>{@code CopiesSimulationIT}: Schedules with an export to an H2 database and a mirror on a
 *       second Hive, which end in a promotion. An export, a mirror's load and a promotion are also
 *       killed before each of their changes.
 *   <li>{@code DeltaSimulationIT}: A run that is killed or freezes while it writes the Delta copy.
 * </ul>
 *
 * <p>The random schedules run on the {@code staged} route, on the {@code direct} route, on a table
 * that takes either from run to run, and on {@code layout: files}. They vary {@code replace} and
 * {@code unique}. The {@code files} table is partitioned by day and by a column, as a third of the
 * others are, and shares a partition with another job's file. Without {@code -Dschedules}, the
 * tests that go through a command's steps leave out some pairs of step and fault.
 *
 * <ul>
 *   <li>After each statement, and each move or deletion of a data file: Each period with no change
 *       under way has exactly the rows that a simple model gives it. While a swap of a file that it
 *       shares is unfinished, it may have some twice, and lacks none. No data file of restate's has
 *       changed, and the other job's is still there.
 *   <li>At each intent: Its command may make it. For example, a load keeps every file that the
 *       period had.
 *   <li>At each exit 0: The files that had landed are loaded, and no older change is unfinished.
 *   <li>Whenever no change is under way: The folders are those of the metastore's partitions, so a
 *       reader that goes by path has the same rows and MSCK REPAIR has nothing to do. The
 *       statistics are true. After a freeze, a folder without a partition may exist, and must be
 *       empty.
 *   <li>While an old backup is in place: The table does not change.
 *   <li>At the end: A load without faults mends whatever is left, and the archive has every
 *       version's files. After one more load, no note or hidden folder remains.
 *   <li>With copies: The serving table shows exactly the run that it names. The mirror has only
 *       versions that the primary has committed, and never goes back.
 * </ul>
 *
 * <p>{@code Sabotage} takes away one guard at a time, and the simulation must then fail. The search
 * starts at the first seed or step, so no seed is pinned. The guards are the end of an old session,
 * the fresh listing of landing, the ledger's position, and four parts of the swap of files.
 *
 * <p>{@code MemoryHive} stands in for the server below the Hive table's own code, and {@code
 * MemoryTable} is not used. Each partition has the rows of the ORC files in its folder, so a file
 * that restate wrongly deletes shows as lost rows. {@code HiveContract} runs against both the
 * in-memory Hive and a real one, so that the two agree on what the protocol relies on. Parquet
 * tables, null keys, the {@code acid} layout, compaction on the {@code staged} route, {@code adopt}
 * and the other extensions are left to other tests.
 *
 * <p>{@code IcebergSimulationIT} plays the same random schedules with Iceberg's own library, on two
 * kinds of catalog. One swaps the location of the metadata, as JDBC and Hive do. The other checks
 * only REST's requirements, and applies the changes to its newest metadata.
 *
 * <p>A commit may be refused or lost, lose its answer, arrive twice, or arrive after its client has
 * died or lost the lock. The catalog goes down for a while. Meanwhile another engine compacts
 * across periods, expires snapshots, appends rows with no {@code process_time}, and changes the
 * spec. The test also takes the table over while a lost run's request is on its way. Its {@code
 * slow} part puts a fault at the steps of a first load, a straggler, a correction, a rollback, a
 * compaction, an expiry and an erasure.
 *
 * <ul>
 *   <li>At each commit: Each period keeps its rows, or gets the whole version of its intent. The
 *       other engine's rows stay. No change lands twice, or after a later fence.
 *   <li>After each deletion: Every snapshot has all of its files.
 *   <li>Whenever no change is under way: The table of rejects has those of the current versions. No
 *       file that a snapshot ever had still holds an erased id.
 *   <li>At the end: No note or unused file is left, but for the cases that {@code
 *       table/iceberg/commit} names.
 * </ul>
 *
 * <p>The guards that {@code Sabotage} takes away are the fence, the check of the lock, the look
 * after an unknown outcome, keeping the files after one, and the snapshot in a change of
 * properties. Iceberg gives files random names and reads some on its own threads. Those reads are
 * not steps, so a seed still replays.
 */
package restate.simulation;
