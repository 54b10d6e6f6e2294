// A stand-in for the members of Unity that Footfall's scripts use. It shows what they do, and nothing of what Unity does.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text;
using System.Xml;

namespace UnityEngine
{
    public enum SendMessageOptions { RequireReceiver, DontRequireReceiver }
    public class RequireComponent : Attribute { public RequireComponent(Type kind) { } }
    public class AnimationClip { public AnimationEvent[] events = { }; }
    public struct AnimatorClipInfo { public AnimationClip clip; public float weight; }
    public static class Mathf { public static float Abs(float number) => number < 0 ? -number : number; }

    public class AnimationEvent
    {
        public string functionName = "", stringParameter = "";
        public float time;
        public SendMessageOptions messageOptions;
        [NonSerialized] public AnimatorClipInfo animatorClipInfo;
    }

    public class Animator
    {
        public int layerCount = 1;
        public AnimatorClipInfo[] current = { }, next = { };
        public AnimatorClipInfo[] GetCurrentAnimatorClipInfo(int layer) => current;
        public AnimatorClipInfo[] GetNextAnimatorClipInfo(int layer) => next;
    }

    public class MonoBehaviour
    {
        public object component;
        public T GetComponent<T>() => (T)component;
    }

    // Like Unity's, it reads and writes public fields, and skips names that it does not know.
    public static class JsonUtility
    {
        public static T FromJson<T>(string text) => (T)Read(new StringReader(text), typeof(T));

        public static string ToJson(object value)
        {
            if (value is string || value is Enum) return '"' + value.ToString().Replace("\\", "\\\\").Replace("\"", "\\\"") + '"';
            if (value is bool) return XmlConvert.ToString((bool)value);
            if (value is float) return XmlConvert.ToString((float)value);
            if (value is Array) return "[" + string.Join(",", ((Array)value).Cast<object>().Select(ToJson)) + "]";
            return "{" + string.Join(",", Fields(value.GetType()).Select(field => ToJson(field.Name) + ":" + ToJson(field.GetValue(value) ?? ""))) + "}";
        }

        static IEnumerable<FieldInfo> Fields(Type kind) => kind.GetFields(BindingFlags.Public | BindingFlags.Instance).Where(field => !field.IsNotSerialized);

        // With no kind, the value is skipped.
        static object Read(TextReader text, Type kind)
        {
            if (Takes(text, '['))
            {
                var items = new System.Collections.ArrayList();
                while (!Takes(text, ']')) items.Add(Read(text, kind?.GetElementType()));
                return kind == null ? null : items.ToArray(kind.GetElementType());
            }
            if (Takes(text, '{'))
            {
                var whole = kind == null ? null : Activator.CreateInstance(kind, true);
                while (!Takes(text, '}'))
                {
                    var name = Word(text);
                    var field = kind?.GetField(name);
                    var value = Read(text, field?.FieldType);
                    field?.SetValue(whole, value);
                }
                return whole;
            }
            var word = Word(text);
            if (kind == typeof(bool)) return XmlConvert.ToBoolean(word);
            if (kind == typeof(float)) return XmlConvert.ToSingle(word);
            return kind != null && kind.IsEnum ? Enum.Parse(kind, word) : word;
        }

        static bool Takes(TextReader text, char wanted)
        {
            while (" \r\n,:".Contains((char)text.Peek())) text.Read();
            return text.Peek() == wanted && text.Read() > 0;
        }

        static string Word(TextReader text)
        {
            var word = new StringBuilder();
            var ends = Takes(text, '"') ? "\"" : " \r\n,]}";
            while (!ends.Contains((char)text.Peek()))
            {
                if (text.Peek() == '\\') text.Read();
                word.Append(checked((char)text.Read()));
            }
            if (ends == "\"") text.Read();
            return word.ToString();
        }
    }
}

namespace UnityEngine.Events
{
    public class UnityEvent<T> { public void Invoke(T argument) => Console.WriteLine(argument); }
}

namespace UnityEditor
{
    using UnityEngine;

    public enum ModelImporterAnimationType { Generic, Human }
    public enum ModelImporterAnimationCompression { Optimal, Off }
    public enum ModelImporterAvatarSetup { NoAvatar, CreateFromThisModel, CopyFromOther }
    public class MenuItem : Attribute { public MenuItem(string path) { } }
    public static class Selection { public static string[] assetGUIDs => new[] { "guid" }; }
    public static class AssetDatabase { public static string GUIDToAssetPath(string guid) => Program.Model.assetPath; }
    public class AssetImportContext { public void DependsOnSourceAsset(string path) => Program.Model.dependency = path; }

    public class AssetPostprocessor
    {
        public string assetPath => Program.Model.assetPath;
        public AssetImporter assetImporter => Program.Model;
        public AssetImportContext context => new AssetImportContext();
    }

    public class SerializedObject
    {
        readonly SerializedProperty rootNode = new SerializedProperty { stringValue = Program.Model.rootNode };
        public SerializedObject(AssetImporter importer) { }
        public SerializedProperty FindProperty(string path) => path == "m_HumanDescription.m_RootMotionBoneName" ? rootNode : null;
        public void ApplyModifiedPropertiesWithoutUndo() => Program.Model.rootNode = rootNode.stringValue;
    }

    public class SerializedProperty { public string stringValue; }

    public class ModelImporterClipAnimation
    {
        public string name, takeName;
        public float firstFrame, lastFrame;
        public bool loopTime, loopPose, mirror;
        public bool lockRootRotation, lockRootHeightY, lockRootPositionXZ;
        public bool keepOriginalOrientation, keepOriginalPositionY, keepOriginalPositionXZ;
        public AnimationEvent[] events = { };
    }

    public class AssetImporter
    {
        public string assetPath, userData = "";
        public bool importSettingsMissing = true;
        public static AssetImporter GetAtPath(string path) => Program.Model;

        public void SaveAndReimport()
        {
            Program.Send(new FootfallImporter(), "OnPreprocessModel");
            if (Program.Model.takes.Length > 0) Program.Send(new FootfallImporter(), "OnPreprocessAnimation");
            importSettingsMissing = false;
        }
    }

    public class ModelImporter : AssetImporter
    {
        public string motionNodeName = "", rootNode = "", dependency = "";
        public bool preserveHierarchy;
        public ModelImporterAnimationType animationType;
        public ModelImporterAnimationCompression animationCompression;
        public ModelImporterAvatarSetup avatarSetup;
        public ModelImporterClipAnimation[] takes = { }, clips = { };

        // Unity hands out copies, so a change counts only once it is assigned.
        public ModelImporterClipAnimation[] defaultClipAnimations => Copy(takes);
        public ModelImporterClipAnimation[] clipAnimations { get { return Copy(clips); } set { clips = Copy(value); } }
        static T Copy<T>(T value) => JsonUtility.FromJson<T>(JsonUtility.ToJson(value));
    }

    // `import` and `menu` read an importer as JSON and print it afterwards. `blend` takes a weight for each clip.
    static class Program
    {
        public static ModelImporter Model;

        public static void Send(object receiver, string method, params object[] arguments) => receiver.GetType()
            .GetMethod(method, BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance).Invoke(receiver, arguments);

        static void Main(string[] words)
        {
            if (words[0] == "blend")
            {
                Blend(words.Skip(1).Select(word => word.Split('=')).ToArray());
                return;
            }
            Model = JsonUtility.FromJson<ModelImporter>(new StreamReader(Console.OpenStandardInput()).ReadToEnd());
            if (words[0] == "menu") Send(new FootfallImporter(), "SetUpAgain");
            else Model.SaveAndReimport();
            using (var output = new StreamWriter(Console.OpenStandardOutput())) output.Write(JsonUtility.ToJson(Model));
        }

        // Each clip but Idle sends one footstep, which carries the clip's name.
        static void Blend(string[][] weights)
        {
            var infos = weights.Select(pair => new AnimatorClipInfo { clip = new AnimationClip(), weight = XmlConvert.ToSingle(pair[1]) }).ToArray();
            for (var index = 0; index < infos.Length; index++)
                if (weights[index][0] != "Idle")
                    infos[index].clip.events = new[] { new AnimationEvent { functionName = "Footstep", stringParameter = weights[index][0], animatorClipInfo = infos[index] } };
            var receiver = new FootfallFootsteps { component = new Animator { current = infos.Take(2).ToArray(), next = infos.Skip(2).ToArray() } };
            foreach (var step in infos.SelectMany(info => info.clip.events)) Send(receiver, "Footstep", step);
        }
    }
}
