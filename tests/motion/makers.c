#include "motion/makers.h"

#include <stdio.h>

#include "base/text.h"

/* clang-format off */
const maker makers[] = {
    {"Character Creator", "L", "R",
     ">CC_Base_BoneRoot:floor>CC_Base_Hip:Hips>CC_Base_Pelvis:hips;"
     "CC_Base_Pelvis>CC_Base_*_Thigh:Thigh>CC_Base_*_Calf:Knee>CC_Base_*_Foot:Ankle>CC_Base_*_ToeBase:Ball"
     ">CC_Base_*_BigToe1:toetip;"
     "CC_Base_*_Thigh>CC_Base_*_ThighTwist01:thigh>CC_Base_*_ThighTwist02:midthigh;"
     "CC_Base_*_Calf>CC_Base_*_KneeShareBone:knee;"
     "CC_Base_Hip>CC_Base_Waist:Waist>CC_Base_Spine01:Belly>CC_Base_Spine02:Chest>CC_Base_NeckTwist01:Neck"
     ">CC_Base_NeckTwist02:Nape>CC_Base_Head:Head>CC_Base_FacialBone:head>CC_Base_JawRoot:Jaw;"
     "CC_Base_Spine02>CC_Base_*_Clavicle:Collar>CC_Base_*_Upperarm:Arm>CC_Base_*_Forearm:Elbow>CC_Base_*_Hand:Wrist"
     ">CC_Base_*_Mid1:Middle1>CC_Base_*_Mid2:Middle2;"
     "CC_Base_*_Forearm>CC_Base_*_ForearmTwist01:elbow>CC_Base_*_ForearmTwist02:midforearm"},
    {"Genesis 8", "l", "r",
     ">hip:Hips>pelvis:hips;pelvis>*ThighBend:Thigh>*ThighTwist:midthigh>*Shin:Knee>*Foot:Ankle>*Toe:Ball>*BigToe:toetip;"
     "*Foot>*Metatarsals:heel;"
     "hip>abdomenLower:Waist>abdomenUpper:Belly>chestLower:Ribs>chestUpper:Chest>neckLower:Neck>neckUpper:Nape>head:Head;"
     "chestLower>*Pectoral:breast;"
     "chestUpper>*Collar:Collar>*ShldrBend:Arm>*ShldrTwist:midarm>*ForearmBend:Elbow>*ForearmTwist:midforearm"
     ">*Hand:Wrist>*Carpal1:palm>*Index1:Index1>*Index2:Index2>*Index3:Index3;*Hand>*Thumb1:Thumb1>*Thumb2:Thumb2"},
    {"Genesis 9", "l", "r",
     ">hip:Hips>pelvis:hips;pelvis>*_thigh:Thigh>*_thightwist1:midthigh;*_thigh>*_shin:Knee>*_foot:Ankle>*_toes:Ball;"
     "hip>spine1:Waist>spine2:Belly>spine3:Ribs>spine4:Chest>neck1:Neck>neck2:Nape>head:Head;"
     "spine4>*_shoulder:Collar>*_upperarm:Arm>*_forearm:Elbow>*_forearmtwist1:midforearm;"
     "*_forearm>*_hand:Wrist>*_indexmetacarpal:palm>*_index1:Index1>*_index2:Index2>*_index3:Index3"},
    {"VRoid", "L", "R",
     ">Root:floor>J_Bip_C_Hips:Hips>J_Bip_C_Spine:Waist>J_Bip_C_Chest:Belly>J_Bip_C_UpperChest:Chest>J_Bip_C_Neck:Neck"
     ">J_Bip_C_Head:Head>J_Sec_Hair1_01:crown>J_Sec_Hair2_01:hips;J_Bip_C_Head>J_Adj_*_FaceEye:Eye;"
     "J_Bip_C_UpperChest>J_Bip_*_Shoulder:Collar>J_Aim_*_TopsUpperArm:arm>J_Sec_*_TopsUpperArmInside:midarm;"
     "J_Bip_*_Shoulder>J_Bip_*_UpperArm:Arm>J_Roll_*_Elbow:elbow;"
     "J_Bip_*_UpperArm>J_Bip_*_LowerArm:Elbow>J_Bip_*_Hand:Wrist>J_Bip_*_Little1:Pinky1>J_Bip_*_Little2:Pinky2;"
     "J_Bip_C_Hips>J_Aim_*_UpperLeg:thigh>J_Sec_*_SkirtSide:midthigh;"
     "J_Bip_C_Hips>J_Bip_*_UpperLeg:Thigh>J_Bip_*_LowerLeg:Knee>J_Bip_*_Foot:Ankle>J_Bip_*_ToeBase:Ball"},
    {"MikuMikuDance", "左", "右",
     ">全ての親:floor>センター:low>グルーブ:low>腰:Hips>上半身:Waist>上半身2:Chest>首:Neck>頭:Head;頭>*目:Eye;"
     "上半身2>*肩P:collar>*肩:Collar>*肩C:arm>*腕:Arm>*腕捩:midarm>*ひじ:Elbow>*手捩:midforearm>*手首:Wrist"
     ">*人指１:Index1>*人指２:Index2>*人指３:Index3>*人指先:index4;*手首>*親指０:Thumb1>*親指１:Thumb2;"
     "腰>下半身:waist;下半身>腰キャンセル*:thigh>*足:Thigh>*ひざ:Knee>*足首:Ankle>*つま先:toetip;"
     "全ての親>*足IK親:heel>*足ＩＫ:ankle>*つま先ＩＫ:toetip;"
     "腰キャンセル*>*足D:thigh>*ひざD:knee>*足首D:ankle>*足先EX:ball"},
    {"MikuMikuDance in English", "L", "R",
     ">master:floor>center:low>upper body:waist>upper body2:Chest>neck:Neck>head:Head;"
     "upper body2>shoulder_*:Collar>arm_*:Arm>arm twist_*:midarm>elbow_*:Elbow>wrist twist_*:midforearm>wrist_*:Wrist"
     ">fore1_*:Index1>fore2_*:Index2;wrist_*>middle1_*:Middle1>middle2_*:Middle2;wrist_*>third1_*:Ring1>third2_*:Ring2;"
     "wrist_*>little1_*:Pinky1>little2_*:Pinky2;wrist_*>thumb0_*:Thumb1>thumb1_*:Thumb2;"
     "center>lower body:waist;lower body>leg_*:Thigh>knee_*:Knee>ankle_*:Ankle>toe_*:toetip;master>leg IK_*:ankle"},
    {"Synty", "L", "R",
     ">Root:floor>Hips:Hips>Spine_01:Waist>Spine_02:Belly>Spine_03:Chest>Neck:Neck>Head:Head>Eyebrows:crown;"
     "Spine_03>Clavicle_*:Collar>Shoulder_*:Arm>Elbow_*:Elbow>Hand_*:Wrist>Thumb_01:Thumb1>Thumb_02:Thumb2;"
     "Hand_*>IndexFinger_01:Index1>IndexFinger_02:Index2;Hand_*>Finger_01:Middle1>Finger_02:Middle2;"
     "Hips>UpperLeg_*:Thigh>LowerLeg_*:Knee>Ankle_*:Ankle>Ball_*:Ball>Toes_*:toetip"},
    {"Rokoko", "Left", "Right",
     ">Root:floor>Hips:Hips>Spine1:Waist>Spine2:Belly>Spine3:Ribs>Spine4:Chest>Neck:Neck>Head:Head>HeadTip:crown;"
     "Spine4>*Shoulder:Collar>*Arm:Arm>*ForeArm:Elbow>*Hand:Wrist>*Finger1Metacarpal:Thumb1>*Finger1Proximal:Thumb2"
     ">*Finger1Distal:Thumb3;*Hand>*Finger2Metacarpal:palm>*Finger2Proximal:Index1>*Finger2Medial:Index2"
     ">*Finger2Distal:Index3>*Finger2Tip:index4;*Hand>*Finger3Metacarpal:palm>*Finger3Proximal:Middle1>*Finger3Medial:Middle2;"
     "Hips>*Thigh:Thigh>*Shin:Knee>*Foot:Ankle>*Toe:Ball>*ToeTip:toetip"},
    {"Xsens BVH and 100STYLE", "Left", "Right",
     ">Hips:Hips>Chest:Waist>Chest2:Belly>Chest3:Ribs>Chest4:Chest>Neck:Neck>Head:Head>Head_End:crown-;"
     "Chest4>*Collar:Collar>*Shoulder:Arm>*Elbow:Elbow>*Wrist:Wrist>*Wrist_End:middle2-;"
     "Hips>*Hip:Thigh>*Knee:Knee>*Ankle:Ankle>*Toe:Ball>*Toe_End:toetip-"},
    {"Xsens FBX", "Left", "Right",
     ">Reference:floor>Pelvis:Hips>L5:Waist>L3:Belly>T12:Ribs>T8:Chest>Neck:Neck>Head:Head;"
     "T8>*Shoulder:Collar>*UpperArm:Arm>*ForeArm:Elbow>*Hand:Wrist>*FirstMC:Thumb1>*FirstPP:Thumb2>*FirstDP:Thumb3;"
     "*Hand>*SecondMC:palm>*SecondPP:Index1>*SecondMP:Index2>*SecondDP:Index3;"
     "*Hand>*ThirdMC:palm>*ThirdPP:Middle1>*ThirdMP:Middle2>*ThirdDP:middle3;"
     "Pelvis>*UpperLeg:Thigh>*LowerLeg:Knee>*Foot:Ankle>*Toe:Ball"},
    {"Perception Neuron", "Left", "Right",
     ">Hips:Hips>Spine:Waist>Spine1:Belly>Spine2:Ribs>Spine3:Chest>Neck:Neck>Head:Head;"
     "Spine3>*Shoulder:Collar>*Arm:Arm>*ForeArm:Elbow>*Hand:Wrist>*InHandIndex:palm>*HandIndex1:Index1>*HandIndex2:Index2;"
     "Hips>*UpLeg:Thigh>*Leg:Knee>*Foot:Ankle>*Foot_End:toetip-"},
    {"Bandai Namco", "L", "R",
     ">joint_Root:floor>Hips:Hips>Spine:Waist>Chest:Chest>Neck:Neck>Head:Head>Head_End:crown-;"
     "Chest>Shoulder_*:Collar>UpperArm_*:Arm>LowerArm_*:Elbow>Hand_*:Wrist>Hand_*_End:middle1-;"
     "Hips>UpperLeg_*:Thigh>LowerLeg_*:Knee>Foot_*:Ankle>Toes_*:Ball>Toes_*_End:toetip-"},
    {"SMPL", "L", "R",
     ">m_avg_root:floor>m_avg_Pelvis:Hips>m_avg_Spine1:Waist>m_avg_Spine2:Belly>m_avg_Spine3:Chest>m_avg_Neck:Neck"
     ">m_avg_Head:Head;m_avg_Spine3>m_avg_*_Collar:Collar>m_avg_*_Shoulder:Arm>m_avg_*_Elbow:Elbow>m_avg_*_Wrist:Wrist"
     ">m_avg_*_Hand:middle1;m_avg_Pelvis>m_avg_*_Hip:Thigh>m_avg_*_Knee:Knee>m_avg_*_Ankle:Ankle>m_avg_*_Foot:Ball"},
    {"Auto-Rig Pro", "l", "r",
     ">c_traj:floor>root.x:Hips>spine_01.x:Waist>spine_02.x:Belly>spine_03.x:Chest>neck.x:Neck>head.x:Head;"
     "spine_03.x>shoulder.*:Collar>arm_stretch.*:Arm>c_arm_twist_offset.*:arm;"
     "arm_stretch.*>forearm_stretch.*:Elbow>forearm_twist.*:midforearm;"
     "forearm_stretch.*>hand.*:Wrist>c_index1_base.*:palm>index1.*:Index1>c_index2.*:Index2>c_index3.*:Index3;"
     "root.x>thigh_stretch.*:Thigh>thigh_twist.*:thigh;thigh_stretch.*>leg_stretch.*:Knee>leg_twist.*:midshin;"
     "leg_stretch.*>foot.*:Ankle>toes_01.*:Ball"},
    {"Roblox R15", "Left", "Right",
     ">Root:floor>HumanoidRootNode:hips>LowerTorso:Hips>UpperTorso:Waist>Head:Head;"
     "UpperTorso>*UpperArm:Arm>*LowerArm:Elbow>*Hand:Wrist;LowerTorso>*UpperLeg:Thigh>*LowerLeg:Knee>*Foot:Ankle"},
    {"Roblox R6", "Left", "Right",
     ">HumanoidRootPart:belly>Torso:belly>Head:Head;Torso>* Arm:Arm;Torso>* Leg:Thigh"},
    {"Source", "L", "R",
     ">ValveBiped.Bip01_Pelvis:Hips>ValveBiped.Bip01_Spine:Waist>ValveBiped.Bip01_Spine4:Chest"
     ">ValveBiped.Bip01_Neck1:Neck>ValveBiped.Bip01_Head1:Head>ValveBiped.forward:crown;"
     "ValveBiped.Bip01_Spine4>ValveBiped.Bip01_*_Clavicle:Collar>ValveBiped.Bip01_*_UpperArm:Arm"
     ">ValveBiped.Bip01_*_Elbow:elbow;ValveBiped.Bip01_*_UpperArm>ValveBiped.Bip01_*_Forearm:Elbow"
     ">ValveBiped.Bip01_*_Wrist:wrist;ValveBiped.Bip01_*_Forearm>ValveBiped.Bip01_*_Hand:Wrist"
     ">ValveBiped.Anim_Attachment_*H:palm;"
     "ValveBiped.Bip01_Pelvis>ValveBiped.Bip01_*_Thigh:Thigh>ValveBiped.Bip01_*_Calf:Knee>ValveBiped.Bip01_*_Foot:Ankle"
     ">ValveBiped.Bip01_*_Toe0:Ball"},
    {"Unreal 5", "l", "r",
     ">root:floor>pelvis:Hips>spine_01:Waist>spine_02:Belly>spine_03:Ribs>spine_04:Chest>neck_01:Neck>neck_02:Nape>head:Head;"
     "spine_04>clavicle_*:Collar>upperarm_*:Arm>upperarm_twist_01_*:midarm>upperarm_bicep_*:midarm;"
     "upperarm_*>lowerarm_*:Elbow>hand_*:Wrist>wrist_inner_*:wrist;"
     "hand_*>index_metacarpal_*:palm>index_01_*:Index1>index_02_*:Index2;"
     "pelvis>thigh_*:Thigh>calf_*:Knee>calf_correctiveRoot_*:knee>calf_knee_*:knee;"
     "calf_*>foot_*:Ankle>ball_*:Ball;root>ik_foot_root:floor;ik_foot_root>ik_foot_*:ankle"},
    {"Second Life", "Left", "Right",
     ">mPelvis:Hips>mTorso:Waist>mChest:Chest>mNeck:Neck>mHead:Head>mSkull:crown;"
     "mChest>mCollar*:Collar>mShoulder*:Arm>mElbow*:Elbow>mWrist*:Wrist>mHandRing1*:Ring1>mHandRing2*:Ring2;"
     "mPelvis>mHip*:Thigh>mKnee*:Knee>mAnkle*:Ankle>mFoot*:ball>mToe*:toetip"},
    {"Advanced Skeleton", "L", "R",
     ">Root_M:Hips>Spine1_M:Waist>Chest_M:Chest>Neck_M:Neck>Head_M:Head>HeadEnd_M:crown;"
     "Chest_M>Scapula_*:Collar>Shoulder_*:Arm>ShoulderPart1_*:midarm>Elbow_*:Elbow>ElbowPart1_*:midforearm>Wrist_*:Wrist"
     ">Cup_*:palm>RingFinger1_*:Ring1>RingFinger2_*:Ring2;"
     "Root_M>Hip_*:Thigh>HipPart1_*:midthigh>Knee_*:Knee>Ankle_*:Ankle>Toes_*:Ball>ToesEnd_*:toetip"},
    {"Kinect", "Left", "Right",
     ">SpineBase:Hips>SpineMid:Belly>SpineShoulder:Chest>Neck:Neck>Head:Head;"
     "SpineShoulder>Shoulder*:Arm>Elbow*:Elbow>Wrist*:Wrist>Hand*:palm>HandTip*:middle2;"
     "SpineBase>Hip*:Thigh>Knee*:Knee>Ankle*:Ankle>Foot*:Ball"},
    {"mocopi", "l", "r",
     ">root:Hips>torso_1:Waist>torso_2:Belly>torso_7:Chest>neck_1:Neck>neck_2:Nape>head:Head;"
     "torso_7>*_shoulder:Collar>*_up_arm:Arm>*_low_arm:Elbow>*_hand:Wrist;"
     "root>*_up_leg:Thigh>*_low_leg:Knee>*_foot:Ankle>*_toes:Ball"},
    {"ARKit", "left", "right",
     ">root:hips>hips_joint:Hips>spine_1_joint:Waist>spine_7_joint:Chest>neck_1_joint:Neck>head_joint:Head;"
     "spine_7_joint>*_shoulder_1_joint:Collar>*_arm_joint:Arm>*_forearm_joint:Elbow>*_hand_joint:Wrist"
     ">*_handIndexStart_joint:palm>*_handIndex_1_joint:Index1>*_handIndex_2_joint:Index2>*_handIndex_3_joint:Index3;"
     "hips_joint>*_upLeg_joint:Thigh>*_leg_joint:Knee>*_foot_joint:Ankle>*_toes_joint:Ball"},
    {"OptiTrack", "L", "R",
     ">Hip:Hips>Ab:Waist>Chest:Chest>Neck:Neck>Head:Head;Chest>*Shoulder:Collar>*UArm:Arm>*FArm:Elbow>*Hand:Wrist;"
     "Hip>*Thigh:Thigh>*Shin:Knee>*Foot:Ankle>*Toe:Ball"},
    {"Meshy", "Left", "Right",
     ">Hips:Hips>Spine02:Waist>Spine01:Belly>Spine:Chest>neck:Neck>Head:Head>head_end:crown;Head>headfront:jaw;"
     "Spine>*Shoulder:Collar>*Arm:Arm>*ForeArm:Elbow>*Hand:Wrist;Hips>*UpLeg:Thigh>*Leg:Knee>*Foot:Ankle>*ToeBase:Ball"},
    {"MakeHuman", "L", "R",
     ">root:Hips>spine05:Waist>spine03:Belly>spine01:Chest>neck01:Neck>neck02:Nape>head:Head;"
     "spine01>clavicle.*:Collar>shoulder01.*:blade>upperarm01.*:Arm>upperarm02.*:midarm>lowerarm01.*:Elbow"
     ">lowerarm02.*:midforearm>wrist.*:Wrist>finger1-1.*:Thumb1>finger1-2.*:Thumb2;"
     "wrist.*>metacarpal1.*:palm>finger2-1.*:Index1>finger2-2.*:Index2;"
     "root>pelvis.*:hips>upperleg01.*:Thigh>upperleg02.*:midthigh>lowerleg01.*:Knee>lowerleg02.*:midshin>foot.*:Ankle"
     ">toe1-1.*:ball"},
    {"Rigify with its mechanism", "L", "R",
     ">root:floor>DEF-spine:Hips>DEF-spine.001:Waist>DEF-spine.002:Belly>DEF-spine.003:Chest>DEF-spine.004:Neck"
     ">DEF-spine.005:Nape>DEF-spine.006:Head;"
     "root>torso:hips>MCH-spine:waist>tweak_spine:hips>ORG-spine:hips;torso>MCH-spine.003:chest>ORG-spine.003:chest;"
     "torso>neck:neck>head:head>ORG-spine.006:head>ORG-face:head>DEF-nose:jaw;"
     "ORG-spine.003>ORG-shoulder.*:collar>DEF-upper_arm.*:Arm>DEF-upper_arm.*.001:midarm>DEF-forearm.*:Elbow"
     ">DEF-forearm.*.001:midforearm>DEF-hand.*:Wrist;ORG-spine.003>DEF-shoulder.*:Collar;ORG-spine.003>DEF-breast.*:breast;"
     "ORG-shoulder.*>ORG-upper_arm.*:arm>ORG-forearm.*:elbow>ORG-hand.*:wrist>ORG-palm.01.*:palm>DEF-palm.01.*:palm;"
     "ORG-palm.01.*>DEF-f_index.01.*:Index1>DEF-f_index.02.*:Index2;"
     "ORG-spine>DEF-thigh.*:Thigh>DEF-thigh.*.001:midthigh>DEF-shin.*:Knee>DEF-shin.*.001:midshin>DEF-foot.*:Ankle"
     ">DEF-toe.*:Ball;ORG-spine>ORG-thigh.*:thigh>ORG-shin.*:knee>ORG-foot.*:ankle;root>foot_ik.*:ankle"},
};
/* clang-format on */

const size_t maker_count = sizeof makers / sizeof *makers;

typedef struct place {
    const char *name;
    sinew_vec3 at; /* on the left */
    sinew_chain chain;
} place;

static const place places[] = {
    {"floor", {0, 0, 0}},
    {"low", {0, 0.65f, 0}},
    {"hips", {0, 0.96f, 0}, SINEW_CHAIN_HIPS},
    {"waist", {0, 1.04f, 0}, SINEW_CHAIN_SPINE},
    {"belly", {0, 1.14f, 0}, SINEW_CHAIN_SPINE},
    {"ribs", {0, 1.22f, 0}, SINEW_CHAIN_SPINE},
    {"chest", {0, 1.3f, 0}, SINEW_CHAIN_SPINE},
    {"breast", {0.08f, 1.28f, 0.1f}},
    {"neck", {0, 1.45f, 0}, SINEW_CHAIN_NECK},
    {"nape", {0, 1.49f, 0}, SINEW_CHAIN_NECK},
    {"head", {0, 1.54f, 0}, SINEW_CHAIN_HEAD},
    {"jaw", {0, 1.55f, 0.04f}, SINEW_CHAIN_JAW},
    {"eye", {0.03f, 1.61f, 0.07f}, SINEW_CHAIN_EYE},
    {"crown", {0, 1.72f, 0}},
    {"collar", {0.04f, 1.4f, 0}, SINEW_CHAIN_SHOULDER},
    {"blade", {0.12f, 1.41f, 0}},
    {"arm", {0.18f, 1.4f, 0}, SINEW_CHAIN_UPPER_ARM},
    {"midarm", {0.32f, 1.4f, 0}},
    {"elbow", {0.46f, 1.4f, 0}, SINEW_CHAIN_FOREARM},
    {"midforearm", {0.58f, 1.4f, 0}},
    {"wrist", {0.71f, 1.4f, 0}, SINEW_CHAIN_HAND},
    {"palm", {0.735f, 1.4f, 0.01f}},
    {"thumb1", {0.73f, 1.39f, 0.025f}, SINEW_CHAIN_THUMB},
    {"thumb2", {0.755f, 1.38f, 0.043f}, SINEW_CHAIN_THUMB},
    {"thumb3", {0.78f, 1.37f, 0.06f}, SINEW_CHAIN_THUMB},
    {"index1", {0.8f, 1.4f, 0.02f}, SINEW_CHAIN_INDEX},
    {"index2", {0.835f, 1.4f, 0.02f}, SINEW_CHAIN_INDEX},
    {"index3", {0.86f, 1.4f, 0.02f}, SINEW_CHAIN_INDEX},
    {"index4", {0.88f, 1.4f, 0.02f}},
    {"middle1", {0.8f, 1.4f, 0}, SINEW_CHAIN_MIDDLE},
    {"middle2", {0.84f, 1.4f, 0}, SINEW_CHAIN_MIDDLE},
    {"middle3", {0.865f, 1.4f, 0}},
    {"ring1", {0.8f, 1.4f, -0.015f}, SINEW_CHAIN_RING},
    {"ring2", {0.835f, 1.4f, -0.015f}, SINEW_CHAIN_RING},
    {"pinky1", {0.79f, 1.4f, -0.03f}, SINEW_CHAIN_PINKY},
    {"pinky2", {0.82f, 1.4f, -0.03f}, SINEW_CHAIN_PINKY},
    {"thigh", {0.09f, 0.91f, 0}, SINEW_CHAIN_UPPER_LEG},
    {"midthigh", {0.09f, 0.7f, 0.0025f}},
    {"knee", {0.09f, 0.49f, 0.005f}, SINEW_CHAIN_LOWER_LEG},
    {"midshin", {0.09f, 0.285f, 0.0025f}},
    {"ankle", {0.09f, 0.08f, 0}, SINEW_CHAIN_FOOT},
    {"heel", {0.09f, 0, -0.02f}},
    {"ball", {0.09f, 0.02f, 0.13f}, SINEW_CHAIN_TOE},
    {"toetip", {0.09f, 0.02f, 0.19f}},
};

const maker *maker_titled(const char *title) {
    const maker *found = makers;
    while (found + 1 < makers + maker_count && strcmp(found->title, title) != 0)
        found++;
    assert_string_equal(found->title, title);
    return found;
}

static const place *place_named(const char *name) {
    const place *found = places;
    while (found + 1 < places + sizeof places / sizeof *places && !sn_equals_folded(found->name, name))
        found++;
    assert_true(sn_equals_folded(found->name, name));
    return found;
}

/* Copies up to one of the `stops`, with the side for a star. Returns where it stopped. */
static const char *read_word(const char *at, const char *stops, const char *side, char word[64]) {
    for (*word = 0; *at && !strchr(stops, *at); at++)
        snprintf(word + strlen(word), 64 - strlen(word), *at == '*' ? "%s" : "%.1s", *at == '*' ? side : at);
    return at;
}

static void add_row(sinew_context *context, const char *at, const char *side_name, sinew_side side,
                    made_skeleton *made) {
    char name[64], where[64];
    at = read_word(at, ">", side_name, name);
    sinew_bone bone = sinew_bone_defaults();
    bone.parent = sinew_skeleton_find(made->skeleton, name);
    assert_true(bone.parent >= 0 || !*name);
    for (bone.name = name; *at == '>'; bone.parent = sinew_skeleton_bone_count(made->skeleton) - 1) {
        at = read_word(read_word(at + 1, ":", side_name, name) + 1, "->;", "", where);
        bone.deforms = *at != '-';
        at += !bone.deforms;
        const place *joint = place_named(where);
        bone.head = bone.tail = sn_mul(joint->at, sn_vec3(side == SINEW_SIDE_RIGHT ? -1 : 1, 1, 1));
        made->roles[sinew_skeleton_bone_count(made->skeleton)] =
            (sinew_role){sn_is_upper(*where) ? joint->chain : SINEW_CHAIN_NONE, side};
        assert_ok(context, sinew_skeleton_add(context, made->skeleton, &bone));
    }
}

static void respell(sinew_context *context, sinew_skeleton *skeleton, int index, maker_spelling spelling) {
    sinew_bone bone = *sinew_skeleton_bone(skeleton, index);
    char name[80] = "";
    size_t length = 0;
    for (const char *at = bone.name; *at; at++)
        if (*at != '.' || spelling != WITHOUT_DOTS)
            name[length++] = *at;
    if (spelling == NUMBERED)
        snprintf(name + length, sizeof name - length, "_0%d", index);
    bone.name = name;
    assert_ok(context, sinew_skeleton_set(context, skeleton, index, &bone));
}

made_skeleton maker_skeleton(sinew_context *context, const maker *from, maker_spelling spelling) {
    made_skeleton made = {0};
    assert_ok(context, sinew_skeleton_create(context, &made.skeleton));
    for (const char *row = from->rows; *row; row += strcspn(row, ";"), row += *row == ';') {
        bool sided = strcspn(row, "*") < strcspn(row, ";");
        add_row(context, row, from->left, sided ? SINEW_SIDE_LEFT : SINEW_SIDE_MIDDLE, &made);
        if (sided)
            add_row(context, row, from->right, SINEW_SIDE_RIGHT, &made);
    }
    for (int i = 0; i < sinew_skeleton_bone_count(made.skeleton); i++)
        respell(context, made.skeleton, i, spelling);
    return made;
}
