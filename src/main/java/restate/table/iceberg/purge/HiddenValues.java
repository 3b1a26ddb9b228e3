package restate.table.iceberg.purge;

import java.util.List;
import java.util.SortedSet;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;

/**
 * The files of the current snapshot that keep unwanted values which no query shows: in deleted
 * rows, in a dropped column, or as the content of a delete file. Removing them changes no live row.
 *
 * @param data the data files to write again
 * @param deletes the delete files to take out
 * @param visible the files that show a value in live rows where no other step has looked
 */
record HiddenValues(List<FileScanTask> data, List<DeleteFile> deletes, SortedSet<String> visible) {
  boolean isEmpty() {
    return data.isEmpty() && deletes.isEmpty();
  }
}
