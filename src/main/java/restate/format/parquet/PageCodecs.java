package restate.format.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import restate.format.compression.SnappyBlocks;

/**
 * Parquet's codecs, but Snappy pages are expanded in one call instead of through Hadoop's streams.
 */
final class PageCodecs extends CodecFactory {
  PageCodecs() {
    super(new PlainParquetConfiguration(), 0);
  }

  @Override
  @SuppressWarnings("deprecation") // The method to override returns this type.
  protected BytesDecompressor createDecompressor(CompressionCodecName codec) {
    return codec == CompressionCodecName.SNAPPY
        ? new SnappyPages()
        : super.createDecompressor(codec);
  }

  @SuppressWarnings("deprecation")
  private static final class SnappyPages extends BytesDecompressor {
    @Override
    public BytesInput decompress(BytesInput page, int size) throws IOException {
      ByteBuffer in = page.toInputStream().slice(Math.toIntExact(page.size()));
      int from = in.arrayOffset() + in.position();
      return BytesInput.from(SnappyBlocks.expand(in.array(), from, in.remaining(), size));
    }

    @Override
    public void decompress(ByteBuffer in, int compressed, ByteBuffer out, int size) {
      throw new UnsupportedOperationException("Pages are read into the heap");
    }

    @Override
    public void release() {}
  }
}
