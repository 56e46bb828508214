<?php

declare(strict_types=1);

namespace Storehand\Companion\Model;

use Magento\Framework\Exception\LocalizedException;
use Magento\Framework\Module\Manager;
use Magento\Framework\ObjectManagerInterface;

/**
 * Reaches the classes of modules that a store may have disabled or removed.
 *
 * A constructor that named one of them would break setup:di:compile on such a store.
 */
class OptionalModules
{
    public function __construct(
        private readonly Manager $modules,
        private readonly ObjectManagerInterface $objects,
    ) {
    }

    public function has(string $module): bool
    {
        return $this->modules->isEnabled($module);
    }

    /**
     * The shared instance of a Magento class.
     *
     * @template T of object
     * @param class-string<T> $class
     * @return T
     */
    public function get(string $class): object
    {
        $this->insistOnModuleOf($class);
        return $this->objects->get($class);
    }

    /**
     * A new instance, as a factory would make it.
     *
     * @template T of object
     * @param class-string<T> $class
     * @param array<string, mixed> $arguments
     * @return T
     */
    public function create(string $class, array $arguments = []): object
    {
        $this->insistOnModuleOf($class);
        return $this->objects->create($class, $arguments);
    }

    private function insistOnModuleOf(string $class): void
    {
        $module = implode('_', array_slice(explode('\\', $class), 0, 2));
        if (!$this->has($module)) {
            throw new LocalizedException(__('This needs the module %1, which is not enabled.', $module));
        }
    }
}
