<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Identity;

/**
 * The ACL resources that decide who may use Storehand at all.
 */
class Rights
{
    public const PREFIX = 'Storehand_Companion::';
    public const STOREHAND = self::PREFIX . 'storehand';
    public const ACT = self::PREFIX . 'act';
}
