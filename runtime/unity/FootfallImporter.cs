// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

// Sets up the clips that a .footfall.json describes: loops, root motion and footstep events. Keep one copy in a project.
// Written against Unity's scripting reference. It has not been run in Unity.
//
// An import changes only what the export has changed since the last one, so your own changes stay.
// Assets > Set Up Footfall Clips sets Footfall's clips in the selected models up afresh.
#if UNITY_EDITOR
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;

public partial class FootfallImporter : AssetPostprocessor
{
    const float LeastRise = 1e-4f;  // metres: less is rounding
    const float LeastTurn = 0.01f;  // degrees: less is rounding

    // These are read from the .footfall.json.
    [Serializable] class Footstep { public string leg = ""; public float time = 0; }
    [Serializable] class Travel { public float[] up = { }, turn = { }; }
    [Serializable] class Data { public string engine = "", root = "", root_path = ""; public Clip[] clips = { }; }

    [Serializable]
    class Clip
    {
        public string animation = "", file = "";
        public float seconds = 1;
        public bool loop = false, root_motion = false;
        public Footstep[] footsteps = { };
        public Travel travel = new Travel();
    }

    // These are kept in the model's .meta file, and say what the last import was given.
    [Serializable] class Record { public bool rootMotion; public Take[] takes = { }; }

    [Serializable]
    class Take
    {
        public string name, footsteps;
        public bool ours, loops, moves, turns, climbs;
        public float firstFrame = 0, lastFrame = 0;
    }

    [MenuItem("Assets/Set Up Footfall Clips")]
    static void SetUpAgain()
    {
        foreach (var guid in Selection.assetGUIDs)
        {
            var path = AssetDatabase.GUIDToAssetPath(guid);
            var importer = AssetImporter.GetAtPath(path) as ModelImporter;
            var data = importer == null ? null : Read(path, source => { });
            if (data == null) continue;
            SetUpModel(importer, data);
            SetUpClips(importer, data, true);
            importer.SaveAndReimport();
        }
    }

    void OnPreprocessModel()
    {
        var importer = (ModelImporter)assetImporter;
        var data = Read(assetPath, source => ImportAgainAfter(source));
        if (data == null) return;
        Record record = null;
        Load(importer, ref record);
        if (importer.importSettingsMissing) SetUpModel(importer, data);
        else if (record != null && !record.rootMotion) SetUpRoot(importer, data);
        Save(importer, new Record { rootMotion = HasRootMotion(data), takes = record?.takes ?? new Take[0] });
    }

    void OnPreprocessAnimation()
    {
        var data = Read(assetPath, source => { });
        if (data != null) SetUpClips((ModelImporter)assetImporter, data, false);
    }

    // The data of a@b.fbx is in a@b.footfall.json, or in a.footfall.json if each clip has a file.
    static Data Read(string model, Action<string> onFound)
    {
        string own = Path.GetFileNameWithoutExtension(model), ending = Path.GetExtension(model);
        for (var length = own.Length; length > 0; length = own.LastIndexOf('@', length - 1))
        {
            var stem = Path.Combine(Path.GetDirectoryName(model), own.Substring(0, length));
            foreach (var path in new[] { stem + ending + ".footfall.json", stem + ".footfall.json" }.Where(File.Exists))
            {
                var data = JsonUtility.FromJson<Data>(File.ReadAllText(path));
                // Unity gathers the clips of hero@Walk.fbx on hero.fbx, which may hold none itself.
                var gathers = data.clips.Any(clip => clip.file.StartsWith(own + "@", StringComparison.OrdinalIgnoreCase)
                    && Same(Path.GetExtension(clip.file), ending));
                if (data.engine != "unity" || !(gathers || ClipsIn(model, data).Any())) continue;
                onFound(path.Replace('\\', '/'));
                return data;
            }
        }
        return null;
    }

    static bool Same(string one, string other) => string.Equals(one, other, StringComparison.OrdinalIgnoreCase);
    static IEnumerable<Clip> ClipsIn(string model, Data data) => data.clips.Where(clip => Same(clip.file, Path.GetFileName(model)));
    static bool HasRootMotion(Data data) => data.clips.Any(clip => clip.root_motion);

    static void SetUpModel(ModelImporter importer, Data data)
    {
        importer.preserveHierarchy = true;
        importer.animationCompression = ModelImporterAnimationCompression.Off;
        if (importer.avatarSetup == ModelImporterAvatarSetup.NoAvatar)
            importer.avatarSetup = ModelImporterAvatarSetup.CreateFromThisModel;
        // A Root Motion Node would hide Bake Into Pose, and give the object all the sway of hips that serve as the root.
        if (importer.motionNodeName == data.root_path) importer.motionNodeName = "";
        SetUpRoot(importer, data);
    }

    static void SetUpRoot(ModelImporter importer, Data data)
    {
        if (HasRootMotion(data) && importer.animationType == ModelImporterAnimationType.Generic) OfferRootNode(importer, data.root);
    }

    static void SetUpClips(ModelImporter importer, Data data, bool afresh)
    {
        Record record = null;
        Load(importer, ref record);
        var known = record?.takes ?? new Take[0];
        var clips = importer.clipAnimations.ToList();
        // While a model has no clip settings, Unity makes a clip of every take.
        var unlisted = clips.Count == 0;
        var setUpBefore = clips.Any(clip => clip.events.Any(IsOurs));
        var takes = new List<Take>();
        foreach (var whole in importer.defaultClipAnimations)
        {
            var described = ClipsIn(importer.assetPath, data).FirstOrDefault(clip => clip.animation == whole.takeName);
            var take = Describe(whole, described);
            var before = known.FirstOrDefault(each => each.name == take.name);
            takes.Add(take);
            if (unlisted || !clips.Any(clip => clip.takeName == take.name))
            {
                // A take that was here before and has no clip is one whose clip you removed.
                var isNew = before == null && (take.ours || known.Length > 0);
                if (!(unlisted || isNew || afresh && take.ours)) continue;
                // It goes after the clips of the takes before it.
                clips.Insert(clips.FindLastIndex(clip => takes.Any(each => each.name == clip.takeName)) + 1, whole);
                if (take.ours) Update(whole, described, take, null);
            }
            else if (take.ours)
            {
                // A part that you cut from the take is yours.
                foreach (var clip in clips.Where(clip => clip.takeName == take.name))
                {
                    var named = clip.name == whole.name;
                    if (afresh && named) Update(clip, described, take, null);
                    else if (before != null && Spans(clip, before)) Update(clip, described, take, afresh || !before.ours ? null : before);
                    else if (before == null && named && setUpBefore) Follow(clip, described, take);
                }
            }
        }
        var gone = known.Where(take => take.ours && takes.All(each => each.name != take.name)).ToArray();
        clips.RemoveAll(clip => gone.Any(take => clip.takeName == take.name && Spans(clip, take)));
        if (takes.Any(take => take.ours) || gone.Length > 0) importer.clipAnimations = clips.ToArray();
        Save(importer, new Record { rootMotion = HasRootMotion(data), takes = takes.ToArray() });
    }

    static Take Describe(ModelImporterClipAnimation whole, Clip described)
    {
        var take = new Take { name = whole.takeName, ours = described != null, footsteps = "" };
        ReadFrames(whole, take);
        if (described == null) return take;
        take.loops = described.loop;
        take.moves = described.root_motion;
        take.turns = take.moves && described.travel.turn.Any(angle => Mathf.Abs(angle) > LeastTurn);
        take.climbs = take.moves && described.travel.up.Any(height => Mathf.Abs(height) > LeastRise);
        take.footsteps = string.Join(" ", described.footsteps.Select(step => FormattableString.Invariant($"{step.leg}:{step.time / described.seconds:F4}")));
        return take;
    }

    static bool Spans(ModelImporterClipAnimation clip, Take take)
    {
        var own = new Take();
        ReadFrames(clip, own);
        return own.firstFrame == take.firstFrame && own.lastFrame == take.lastFrame;
    }

    // Sets what differs between the take and how it was before, or everything if `before` is null.
    static void Update(ModelImporterClipAnimation clip, Clip described, Take take, Take before)
    {
        if (before == null)
        {
            clip.loopPose = false;
            clip.keepOriginalOrientation = clip.keepOriginalPositionXZ = clip.keepOriginalPositionY = true;
        }
        if (before?.loops != take.loops) clip.loopTime = take.loops;
        // These three are Bake Into Pose.
        if (before?.moves != take.moves) clip.lockRootPositionXZ = !take.moves;
        if (before?.turns != take.turns) clip.lockRootRotation = !take.turns;
        if (before?.climbs != take.climbs) clip.lockRootHeightY = !take.climbs;
        if (before?.footsteps != take.footsteps) Follow(clip, described, take);
        else WriteFrames(clip, take);
    }

    // Gives a clip the take's frames and footsteps.
    static void Follow(ModelImporterClipAnimation clip, Clip described, Take take)
    {
        WriteFrames(clip, take);
        var footsteps = described.footsteps.Select(step => new AnimationEvent
        {
            time = step.time / described.seconds,  // an importer's events are timed as a share of the clip
            functionName = "Footstep",
            stringParameter = step.leg,
            messageOptions = SendMessageOptions.DontRequireReceiver,
        });
        clip.events = clip.events.Where(each => !IsOurs(each)).Concat(footsteps).OrderBy(each => each.time).ToArray();
    }

    // An event that is added in the Inspector requires a receiver.
    static bool IsOurs(AnimationEvent each) => each.functionName == "Footstep" && each.messageOptions == SendMessageOptions.DontRequireReceiver;

    static partial void Load(ModelImporter importer, ref Record record);
    static partial void Save(ModelImporter importer, Record record);
    static partial void ReadFrames(ModelImporterClipAnimation clip, Take take);
    static partial void WriteFrames(ModelImporterClipAnimation clip, Take take);
    static partial void OfferRootNode(ModelImporter importer, string bone);
    partial void ImportAgainAfter(string source);
}

// This part relies on how Unity stores its import settings. An older Unity goes without it.
#if UNITY_2019_4_OR_NEWER
public partial class FootfallImporter
{
    const string Label = "Footfall 1 ";  // with the record's format

    static partial void Load(ModelImporter importer, ref Record record)
    {
        if (HasLabel(importer)) record = JsonUtility.FromJson<Record>(importer.userData.Substring(Label.Length));
    }

    // Another tool may keep its own data there.
    static partial void Save(ModelImporter importer, Record record)
    {
        if (string.IsNullOrEmpty(importer.userData) || HasLabel(importer)) importer.userData = Label + JsonUtility.ToJson(record);
    }

    static bool HasLabel(ModelImporter importer) => (importer.userData ?? "").StartsWith(Label, StringComparison.Ordinal);

    static partial void ReadFrames(ModelImporterClipAnimation clip, Take take)
    {
        take.firstFrame = clip.firstFrame;
        take.lastFrame = clip.lastFrame;
    }

    static partial void WriteFrames(ModelImporterClipAnimation clip, Take take)
    {
        clip.firstFrame = take.firstFrame;
        clip.lastFrame = take.lastFrame;
    }

    // This is the Rig tab's Root Node. One that you chose stays.
    static partial void OfferRootNode(ModelImporter importer, string bone)
    {
        var settings = new SerializedObject(importer);
        var node = settings.FindProperty("m_HumanDescription.m_RootMotionBoneName");
        if (node == null || !string.IsNullOrEmpty(node.stringValue)) return;
        node.stringValue = bone;
        settings.ApplyModifiedPropertiesWithoutUndo();
    }

    partial void ImportAgainAfter(string source) => context.DependsOnSourceAsset(source);
}
#endif
#endif
