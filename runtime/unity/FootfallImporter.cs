// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

// Sets up the clips of each FBX that has a .footfall.json beside it: loops, root motion and footstep events.
// Written against Unity's scripting reference. It has not been run in Unity.
//
// Each footstep calls `void Footstep(string leg)` on the Animator's object.
// A model is set up only while it has no clip settings of its own, so your changes stay.
// Assets > Set Up Footfall Clips sets the selected models up again.
#if UNITY_EDITOR
using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;

public class FootfallImporter : AssetPostprocessor
{
    [Serializable] class Footstep { public string leg; public float time; }
    [Serializable] class Travel { public float[] up; }

    [Serializable]
    class Clip
    {
        public string animation, file;
        public float seconds;
        public bool loop, root_motion;
        public Footstep[] footsteps;
        public Travel travel;
    }

    [Serializable] class Data { public string engine, root_path; public Clip[] clips; }

    [MenuItem("Assets/Set Up Footfall Clips")]
    static void SetUpAgain()
    {
        foreach (var path in Selection.assetGUIDs.Select(AssetDatabase.GUIDToAssetPath))
        {
            if (AssetImporter.GetAtPath(path) is ModelImporter importer && Read(path) != null)
            {
                importer.clipAnimations = new ModelImporterClipAnimation[0];
                importer.SaveAndReimport();
            }
        }
    }

    // hero@Walk.fbx shares the data of hero.fbx.
    static Data Read(string model)
    {
        var stem = Path.Combine(Path.GetDirectoryName(model), Path.GetFileNameWithoutExtension(model).Split('@')[0]);
        return new[] { stem + ".fbx.footfall.json", stem + ".footfall.json" }
            .Where(File.Exists)
            .Select(path => JsonUtility.FromJson<Data>(File.ReadAllText(path)))
            .FirstOrDefault(data => data.engine == "unity");
    }

    void OnPreprocessModel()
    {
        var importer = (ModelImporter)assetImporter;
        if (!importer.importSettingsMissing || Read(assetPath) == null) return;
        importer.preserveHierarchy = true;
        importer.animationCompression = ModelImporterAnimationCompression.Off;
        importer.avatarSetup = ModelImporterAvatarSetup.CreateFromThisModel;
    }

    void OnPreprocessAnimation()
    {
        var importer = (ModelImporter)assetImporter;
        var data = Read(assetPath);
        if (data == null || importer.clipAnimations.Length > 0) return;

        var takes = importer.defaultClipAnimations;
        var clips = data.clips.Where(clip => clip.file == Path.GetFileName(assetPath)).ToArray();
        foreach (var take in takes)
        {
            var clip = clips.FirstOrDefault(each => each.animation == take.takeName);
            if (clip == null) continue;
            var climbs = clip.root_motion && clip.travel.up.Any(height => Mathf.Abs(height) > 1e-4f);
            take.loopTime = clip.loop;
            take.loopPose = false;
            take.lockRootRotation = take.lockRootPositionXZ = !clip.root_motion;  // Bake Into Pose
            take.lockRootHeightY = !climbs;
            take.keepOriginalOrientation = take.keepOriginalPositionXZ = take.keepOriginalPositionY = true;
            // An importer's events are timed as a share of the clip.
            take.events = clip.footsteps.Select(step => new AnimationEvent
            {
                time = step.time / clip.seconds,
                functionName = "Footstep",
                stringParameter = step.leg,
                messageOptions = SendMessageOptions.DontRequireReceiver,
            }).ToArray();
        }
        importer.clipAnimations = takes;
        // A Root Motion Node takes the place of the Bake Into Pose settings, which serve a Humanoid.
        if (clips.Any(clip => clip.root_motion) && importer.animationType == ModelImporterAnimationType.Generic)
            importer.motionNodeName = data.root_path;
    }
}
#endif
