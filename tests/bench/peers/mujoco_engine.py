"""Runs a scene or a model in MuJoCo, on one thread and with its default solver."""

import time

import mujoco
import numpy as np
from scene import Body, Joint, Scene, State, rotation_of
from scipy.spatial.transform import Rotation
from timing import Run

EULER, RK4 = mujoco.mjtIntegrator.mjINT_EULER, mujoco.mjtIntegrator.mjINT_RK4
# MuJoCo has no restitution, so an elastic contact is a spring without a damper. This is its stiffness for each unit of
# mass (1/s^2), with which a bounce lasts about 30 ms.
ELASTIC_STIFFNESS = 1e4
# MuJoCo's planes face +z, and physim's face +y.
Z_TO_Y = Rotation.from_euler("x", -np.pi / 2).as_quat(scalar_first=True)


def take_steps(model: mujoco.MjModel, data: mujoco.MjData, steps: int) -> float:
    """Returns the seconds that they took. MuJoCo only warns when it drops contacts, or diverges and starts again."""
    warnings: list[str] = []
    mujoco.set_mju_user_warning(warnings.append)
    start = time.perf_counter()
    mujoco.mj_step(model, data, steps)
    seconds = time.perf_counter() - start
    mujoco.set_mju_user_warning(None)
    if warnings:
        raise RuntimeError(f"MuJoCo warns: {warnings[0]}")
    return seconds


def state_of(model: mujoco.MjModel, data: mujoco.MjData, ids: list[int]) -> State:
    mujoco.mj_forward(model, data)  # a step advances the coordinates, and leaves the bodies' poses behind
    twists = np.zeros((len(ids), 6))
    for body, twist in zip(ids, twists, strict=True):
        mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_XBODY, body, twist, False)
    return State(data.xpos[ids], data.xquat[ids], twists[:, 3:], twists[:, :3])


def add_geom(link: mujoco.MjsBody, body: Body) -> None:
    kinds = mujoco.mjtGeom
    match body.shape:
        case {"type": "none"}:
            return
        case {"type": "plane"}:
            geom = link.add_geom(type=kinds.mjGEOM_PLANE, size=[0, 0, 1], quat=Z_TO_Y)
        case {"type": "sphere"}:
            geom = link.add_geom(type=kinds.mjGEOM_SPHERE, size=[body.shape["radius"], 0, 0])
        case {"type": "box"}:
            geom = link.add_geom(type=kinds.mjGEOM_BOX, size=np.array(body.shape["size"]) / 2)
        case _:
            raise RuntimeError(f"the driver for MuJoCo has no shape {body.shape['type']}")
    geom.friction[0] = body.friction
    geom.condim = 3 if body.friction > 0 else 1
    if body.restitution == 1:
        geom.solref = [-ELASTIC_STIFFNESS, 0]
    elif body.restitution != 0:
        raise RuntimeError("the driver for MuJoCo needs a restitution of 0 or 1")


def add_link(holder: mujoco.MjsBody, parent: Body | None, body: Body) -> mujoco.MjsBody:
    """MuJoCo places a body in the frame of its parent."""
    R_PW = rotation_of(parent.orientation).inv() if parent else Rotation.identity()
    p_PB = R_PW.apply(np.subtract(body.position, parent.position if parent else 0))
    link = holder.add_body(pos=p_PB, quat=(R_PW * rotation_of(body.orientation)).as_quat(scalar_first=True))
    if body.dynamic:
        link.explicitinertial, link.ipos, link.mass, link.inertia = True, [0, 0, 0], body.mass, body.inertia
    add_geom(link, body)
    return link


def add_joint(link: mujoco.MjsBody, body: Body, joint: Joint) -> None:
    R_BW = rotation_of(body.orientation).inv()
    anchor = R_BW.apply(np.subtract(joint.anchor, body.position))
    if joint.axis is None:
        link.add_joint(type=mujoco.mjtJoint.mjJNT_BALL, pos=anchor)
    else:
        link.add_joint(type=mujoco.mjtJoint.mjJNT_HINGE, pos=anchor, axis=R_BW.apply(joint.axis))


def model_of(scene: Scene) -> tuple[mujoco.MjModel, list[int]]:
    """The model, and the ids of the scene's dynamic bodies in it. Jointed bodies start at rest."""
    spec = mujoco.MjSpec()
    spec.option.timestep, spec.option.gravity = scene.dt, scene.gravity
    jointed = {joint.child for joint in scene.joints}
    links = {i: add_link(spec.worldbody, None, body) for i, body in enumerate(scene.bodies) if i not in jointed}
    for i, link in links.items():
        if scene.bodies[i].dynamic:
            link.add_freejoint(name=f"free_{i}")
    for joint in scene.joints:
        child = scene.bodies[joint.child]
        if joint.parent is None:
            links[joint.child] = add_link(spec.worldbody, None, child)
        else:
            links[joint.child] = add_link(links[joint.parent], scene.bodies[joint.parent], child)
        add_joint(links[joint.child], child, joint)
    model = spec.compile()
    return model, [links[i].id for i, body in enumerate(scene.bodies) if body.dynamic]


def run_scene(scene: Scene, integrator: mujoco.mjtIntegrator) -> Run[State]:
    model, ids = model_of(scene)
    model.opt.integrator = integrator
    data = mujoco.MjData(model)
    for i in set(range(len(ids))) - {joint.child for joint in scene.joints}:
        body = scene.bodies[i]
        spin_B = rotation_of(body.orientation).inv().apply(body.angular_velocity)
        data.joint(f"free_{i}").qvel = [*body.velocity, *spin_B]
    return Run(take_steps(model, data, scene.steps), state_of(model, data, ids))
