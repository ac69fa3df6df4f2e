using System.Collections.Generic;

namespace Battlesim
{
    /// <summary>
    /// A map from the server. A field is decoded only when it is asked for, so unknown ones are skipped.
    /// </summary>
    internal sealed class Message
    {
        readonly MessagePackReader wire;
        readonly Dictionary<string, int> positions = new Dictionary<string, int>();

        public Message(MessagePackReader wire)
        {
            this.wire = wire;
            for (int count = wire.ReadMapHeader(); count > 0; count--)
            {
                string name = wire.ReadString();
                if (!wire.AtNil) positions[name] = wire.Position;
                wire.Skip(1);
            }
        }

        public string Text(string name) => Find(name) ? wire.ReadString() : null;
        public double? Number(string name) => Find(name) ? wire.ReadNumber() : (double?)null;
        public long Long(string name) => (long)(Number(name) ?? 0);
        public bool Flag(string name) => Find(name) && wire.ReadBoolean();

        public bool[] FlagsBySide(string name)
        {
            ReplayException.Expect(Find(name) && wire.ReadArrayHeader() >= 2, "a flag for each side");
            return new[] { wire.ReadBoolean(), wire.ReadBoolean() };
        }

        bool Find(string name)
        {
            if (!positions.TryGetValue(name, out int position)) return false;
            wire.Position = position;
            return true;
        }
    }

    /// <summary>What the server says about this client when it joins.</summary>
    public sealed class Welcome
    {
        internal Welcome(Message message)
        {
            RulesVersion = (int)message.Long("rules_version");
            Side = (int)message.Long("side");
            CanCast = message.Flag("can_cast");
            Controls = message.Flag("controls");
            Manual = message.Flag("manual");
            SegmentMs = message.Long("segment_ms");
            ChoiceSeconds = message.Number("choice_s") ?? 0;
        }

        public int RulesVersion { get; }
        /// <summary>0, 1, or -1 for a spectator.</summary>
        public int Side { get; }
        public bool CanCast { get; }
        /// <summary>Whether this client may change the speed and skip to the end.</summary>
        public bool Controls { get; }
        public bool Manual { get; }
        public long SegmentMs { get; }
        public double ChoiceSeconds { get; }
    }

    /// <summary>The answer to a request.</summary>
    public sealed class Receipt
    {
        internal Receipt(string refusal) { Refusal = refusal; }

        internal Receipt(Message message)
        {
            Accepted = message.Flag("accepted");
            Refusal = message.Text("refusal");
            Number = (int)message.Long("number");
            AtMs = message.Long("at_ms");
            LandsAtMs = message.Long("lands_at_ms");
        }

        public bool Accepted { get; }
        /// <summary>Null if accepted. Otherwise the server's code, or "cancelled" or "closed".</summary>
        public string Refusal { get; }
        public int Number { get; }
        public long AtMs { get; }
        public long LandsAtMs { get; }
    }

    /// <summary>For each side, whether its player is connected, and whether it ever was.</summary>
    public sealed class Presence
    {
        internal Presence(Message message)
        {
            Connected = message.FlagsBySide("connected");
            Ever = message.FlagsBySide("ever");
        }

        public IReadOnlyList<bool> Connected { get; }
        public IReadOnlyList<bool> Ever { get; }
    }

    public sealed class ConnectionError
    {
        internal ConnectionError(string code, string message)
        {
            Code = code;
            Message = message;
        }

        public string Code { get; }
        public string Message { get; }

        public override string ToString() => $"{Code}: {Message}";
    }
}
