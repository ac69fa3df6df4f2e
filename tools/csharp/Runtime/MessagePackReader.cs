using System;
using System.Text;

namespace Battlesim
{
    /// <summary>Reads msgpack values in place. It never recurses, and never trusts a length.</summary>
    internal sealed class MessagePackReader
    {
        public const long MaxInteger = (1L << 53) - 1;

        static readonly Encoding Utf8 = new UTF8Encoding(false, true);
        readonly byte[] bytes;

        /// <summary>Checks that the bytes are exactly one value, so every length in them is real.</summary>
        public MessagePackReader(byte[] bytes)
        {
            this.bytes = bytes;
            Skip(1);
            if (Position != bytes.Length) throw Invalid();
            Position = 0;
        }

        public int Position { get; set; }
        public int Length => bytes.Length;
        public bool AtArray => (Next & 0xf0) == 0x90 || Next == 0xdc || Next == 0xdd;
        public bool AtString => (Next & 0xe0) == 0xa0 || (Next >= 0xd9 && Next <= 0xdb);
        public bool AtNil => Next == 0xc0;
        int Next => bytes[Position];

        public long ReadInteger()
        {
            int marker = bytes[Position++];
            if (marker < 0x80 || marker >= 0xe0) return unchecked((sbyte)marker);
            ReplayException.Expect(marker >= 0xcc && marker <= 0xd3, "a whole number");
            int width = 1 << (marker & 3), unused = 64 - 8 * width;
            long value = BigEndian(width);
            bool signed = marker >= 0xd0;
            if (signed) value = value << unused >> unused;
            ReplayException.Expect(value <= MaxInteger && value >= (signed ? -MaxInteger : 0), "a number below 2^53");
            return value;
        }

        public double ReadNumber() => Next == 0xcb ? ReadFloat64() : ReadInteger();

        public bool ReadBoolean()
        {
            ReplayException.Expect(Next == 0xc2 || Next == 0xc3, "true or false");
            return bytes[Position++] == 0xc3;
        }

        public string ReadString()
        {
            ReplayException.Expect(AtString, "text");
            int marker = bytes[Position++];
            int length = marker < 0xc0 ? marker & 0x1f : (int)BigEndian(1 << (marker - 0xd9));
            try
            {
                return Utf8.GetString(bytes, Take(length), length);
            }
            catch (DecoderFallbackException)
            {
                throw Invalid();
            }
        }

        public int ReadArrayHeader()
        {
            ReplayException.Expect(AtArray, "an array");
            return ReadCount();
        }

        public int ReadMapHeader()
        {
            ReplayException.Expect((Next & 0xf0) == 0x80 || Next == 0xde || Next == 0xdf, "a map");
            return ReadCount();
        }

        public void Skip(long values)
        {
            for (; values > 0; values--)
            {
                int marker = bytes[Take(1)];
                if (marker < 0x80 || marker >= 0xe0) continue;
                if (marker < 0x90) values += 2 * (marker & 0x0f);
                else if (marker < 0xa0) values += marker & 0x0f;
                else if (marker < 0xc0) Take(marker & 0x1f);
                else if (marker >= 0xdc) values += BigEndian(2 << (marker & 1)) * (marker >= 0xde ? 2 : 1);
                else Take(PayloadLength(marker));
            }
        }

        long PayloadLength(int marker)
        {
            if (marker >= 0xd9) return BigEndian(1 << (marker - 0xd9)); // str
            if (marker >= 0xd4) return 1 + (1 << (marker - 0xd4)); // fixext
            if (marker >= 0xca) return 1 << (marker & 3); // float and int
            if (marker >= 0xc7) return 1 + BigEndian(1 << (marker - 0xc7)); // ext
            if (marker >= 0xc4) return BigEndian(1 << (marker - 0xc4)); // bin
            if (marker == 0xc1) throw Invalid();
            return 0; // nil and bool
        }

        double ReadFloat64()
        {
            Position++;
            return BitConverter.Int64BitsToDouble(BigEndian(8));
        }

        int ReadCount()
        {
            int marker = bytes[Position++];
            return marker < 0xa0 ? marker & 0x0f : (int)BigEndian(2 << (marker & 1));
        }

        long BigEndian(int width)
        {
            long value = 0;
            for (int at = Take(width); at < Position; at++) value = value << 8 | bytes[at];
            return value;
        }

        /// <summary>Moves past some bytes, and returns where they start.</summary>
        int Take(long length)
        {
            int start = Position;
            if (length > bytes.Length - start) throw Invalid();
            Position = start + (int)length;
            return start;
        }

        static ReplayException Invalid() =>
            new ReplayException("not a replay, or one that is damaged or cut short: it is not valid msgpack");
    }
}
