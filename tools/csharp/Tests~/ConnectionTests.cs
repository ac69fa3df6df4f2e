using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using System.Threading;

namespace Battlesim.Tests
{
    /// <summary>Timing and failures, with a scripted socket and clock. LivePlay uses a real server.</summary>
    sealed class ConnectionTests
    {
        readonly List<ScriptedSocket> sockets = new List<ScriptedSocket>();
        readonly byte[][] frames = Kit.Frames("by_hand_live.frames");
        readonly Connection connection;
        double nowMs;

        public ConnectionTests()
        {
            connection = new Connection(new Uri("ws://127.0.0.1/"), "token", url => { sockets.Add(new ScriptedSocket()); return Socket; }, () => nowMs);
            Join(2, true);
        }

        ScriptedSocket Socket => sockets[sockets.Count - 1];

        public void ThePositionFollowsTheClockAndWaitsWhereTheSegmentsEnd()
        {
            Wait(300);
            Check.Equal("600", connection.PositionMs);
            Receive(Map("type", "deadline", "remaining_ms", 100, "later", true));
            Wait(40);
            Check.Equal("60", connection.RemainingMs);
            Wait(1000);
            Check.Equal("2000", connection.PositionMs);
            Receive(frames[4]);
            Wait(10);
            Check.Equal("2020,null", connection.PositionMs, connection.RemainingMs);
        }

        public void ARequestIsSentAgainUnchangedAndWaitsForARestartedBattle()
        {
            var receipt = connection.CastAsync("bolt");
            string sent = Socket.Sent.Last(), key = sent.Substring(sent.Length - 32);
            Close(1012);
            Wait(320);
            Join(2, false);
            Receive(Map("type", "receipt", "key", key, "accepted", false, "refusal", "not_started"));
            Check.Equal("2,false,1", sockets.Count, receipt.IsCompleted, Socket.Sent.Count(each => each == sent));
            Receive(Clock(true), Map("type", "receipt", "key", key, "accepted", true, "number", 7));
            Check.Equal("2,7,0", Socket.Sent.Count(each => each == sent), receipt.Result.Number, connection.PendingCount);
        }

        public void ACancelledRequestIsNotSentAgain()
        {
            var cancel = new CancellationTokenSource();
            var receipt = connection.SurrenderAsync(cancel.Token);
            Close(1006);
            cancel.Cancel();
            Wait(320);
            Join(2, true);
            Check.Equal("'cancelled',1", receipt.Result.Refusal, Socket.Sent.Count);
        }

        public void AQuietSocketIsProbedAndThenReplaced()
        {
            Wait(1500);
            Check.Equal("true,false", Socket.Sent.Last().EndsWith("sync", StringComparison.Ordinal), connection.Stalled);
            Wait(1001);
            Check.Equal("true", connection.Stalled);
            Wait(3000);
            Check.Equal("'reconnecting',true", connection.Status, Socket.Disposed);
        }

        public void ABusyServerGetsALongWait()
        {
            Close(4429);
            Wait(3700);
            Check.Equal("1", sockets.Count);
            Wait(2600);
            Check.Equal("2", sockets.Count);
        }

        public void AFinalCloseKeepsItsErrorAndAnswersEveryRequest()
        {
            var receipt = connection.FinishAsync();
            Socket.Inbox.Enqueue(Map("type", "error", "code", "replaced", "message", "why"));
            Close(4409);
            Wait(60000);
            Check.Equal("'closed','replaced',1", connection.Status, connection.Error.Code, sockets.Count);
            Check.Equal("'closed','closed'", receipt.Result.Refusal, connection.ChooseAsync(1).Result.Refusal);
        }

        public void CorrectedRulesStartTheReplayAgain()
        {
            Close(1012);
            Wait(320);
            Join(3, true);
            Check.Equal("1,null,3", connection.Replay.Revision, connection.Replay.Header, sockets.Count);
            Join(3, true);
            Check.Equal("1,1999,'open'", connection.Replay.Revision, connection.Replay.DurationMs, connection.Status);
        }

        public void AnUnknownMessageIsSkippedAndABadFrameCloses()
        {
            Receive(Map("type", "later"));
            Check.Equal("'open'", connection.Status);
            Receive(new byte[] { 0x92, 1 });
            Check.Equal("'closed','bad_frame'", connection.Status, connection.Error.Code);
        }

        void Join(int rules, bool running) => Receive(Map("type", "welcome", "rules_version", rules), frames[0], frames[1], Clock(running));

        void Receive(params byte[][] messages)
        {
            foreach (byte[] message in messages) Socket.Inbox.Enqueue(message);
            connection.Update();
        }

        void Close(int code)
        {
            Socket.CloseCode = code;
            connection.Update();
        }

        void Wait(double ms)
        {
            nowMs += ms;
            connection.Update();
        }

        static byte[] Clock(bool running) => Map("type", "clock", "position_ms", 0, "speed", 2, "running", running);

        static byte[] Map(params object[] keysAndValues) =>
            new[] { (byte)(0x80 + keysAndValues.Length / 2) }.Concat(keysAndValues.SelectMany(Packed)).ToArray();

        static IEnumerable<byte> Packed(object value)
        {
            if (value is string text) return new byte[] { 0xd9, (byte)text.Length }.Concat(Encoding.ASCII.GetBytes(text));
            return new[] { (byte)(value is bool flag ? (flag ? 0xc3 : 0xc2) : (int)value) };
        }

        sealed class ScriptedSocket : IBattleSocket
        {
            public readonly Queue<byte[]> Inbox = new Queue<byte[]>();
            public readonly List<string> Sent = new List<string>();
            public bool Disposed;

            public bool Opened => true;
            public int? CloseCode { get; set; }

            public void Send(byte[] message) => Sent.Add(Encoding.ASCII.GetString(message));
            public bool TryReceive(out byte[] message) => (message = Inbox.Count > 0 ? Inbox.Dequeue() : null) != null;
            public void Dispose() => Disposed = true;
        }
    }
}
