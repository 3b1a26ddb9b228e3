package restate.format.parquet;

import com.google.common.io.CountingOutputStream;
import java.io.OutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** A stream, as Parquet's writers want it. It stays open. */
public record StreamOutput(OutputStream out) implements OutputFile {
  @Override
  public PositionOutputStream create(long blockSize) {
    CountingOutputStream counted = new CountingOutputStream(CloseShieldOutputStream.wrap(out));
    return new DelegatingPositionOutputStream(counted) {
      @Override
      public long getPos() {
        return counted.getCount();
      }
    };
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSize) {
    return create(blockSize);
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }
}
