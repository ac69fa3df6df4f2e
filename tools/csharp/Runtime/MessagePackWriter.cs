using System.Collections.Generic;
using System.Text;

namespace Battlesim
{
    /// <summary>Writes one message to the server: a map of up to 15 fields.</summary>
    internal sealed class MessagePackWriter
    {
        readonly List<byte> bytes = new List<byte> { 0x80 };

        public MessagePackWriter(string type)
        {
            Add("type", type);
        }

        /// <summary>Leaves the field out if the value is null or empty.</summary>
        public MessagePackWriter Add(string name, string value) =>
            string.IsNullOrEmpty(value) ? this : Field(name).Text(value);

        public MessagePackWriter Add(string name, long value) => Field(name).Put(0xd3, value, 8);

        public MessagePackWriter Add(string name, bool value) => Field(name).Put(value ? 0xc3 : 0xc2, 0, 0);

        public byte[] ToArray() => bytes.ToArray();

        MessagePackWriter Field(string name)
        {
            bytes[0]++;
            return Text(name);
        }

        MessagePackWriter Text(string value)
        {
            byte[] encoded = Encoding.UTF8.GetBytes(value);
            Put(0xdb, encoded.Length, 4);
            bytes.AddRange(encoded);
            return this;
        }

        MessagePackWriter Put(int marker, long value, int width)
        {
            bytes.Add((byte)marker);
            for (int shift = 8 * (width - 1); shift >= 0; shift -= 8) bytes.Add((byte)(value >> shift & 0xff));
            return this;
        }
    }
}
