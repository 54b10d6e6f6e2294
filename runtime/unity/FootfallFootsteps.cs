// SPDX-License-Identifier: MIT-0
// You may use this file in any project, open or closed, with no credit.

// Add this to the Animator's object. On Footstep is then called once for each step, with the leg's name.
// Written against Unity's scripting reference. It has not been run in Unity.
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Events;

[RequireComponent(typeof(Animator))]
public class FootfallFootsteps : MonoBehaviour
{
    [Serializable] public class LegEvent : UnityEvent<string> { }

    public LegEvent onFootstep = new LegEvent();

    readonly Dictionary<AnimationClip, bool> hasFootsteps = new Dictionary<AnimationClip, bool>();

    // Every clip in a blend sends its own events, so only the heaviest one that steps is heard.
    void Footstep(AnimationEvent step)
    {
        var animator = GetComponent<Animator>();
        var sender = step.animatorClipInfo.clip;
        for (var layer = 0; layer < animator.layerCount; layer++)
        {
            var playing = animator.GetCurrentAnimatorClipInfo(layer).Concat(animator.GetNextAnimatorClipInfo(layer));
            var stepping = playing.Where(each => Steps(each.clip)).OrderByDescending(each => each.weight).ToArray();
            if (stepping.Any(each => each.clip == sender) && stepping[0].clip != sender) return;
        }
        onFootstep.Invoke(step.stringParameter);
    }

    bool Steps(AnimationClip clip)
    {
        if (!hasFootsteps.ContainsKey(clip)) hasFootsteps[clip] = clip.events.Any(each => each.functionName == "Footstep");
        return hasFootsteps[clip];
    }
}
